"""Values → charts, HTML and files. Nothing here knows Streamlit."""
