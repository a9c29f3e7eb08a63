"""The Streamlit page. No mathematics lives here."""
