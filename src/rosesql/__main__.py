from rosesql.cli import main

main()
