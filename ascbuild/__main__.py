from ascbuild.cli import main

main()
