from roadscribe.core.cli.main import main

main()
