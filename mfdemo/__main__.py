from mfdemo.launcher import main

main()
