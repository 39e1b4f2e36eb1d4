from tanpri.cli import main

main()
