from viewshift.cli.main import main

main()
