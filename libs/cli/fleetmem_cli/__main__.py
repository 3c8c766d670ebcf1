from fleetmem_cli.main import main

main(prog_name="fleetmem")
