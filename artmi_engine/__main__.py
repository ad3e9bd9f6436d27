from artmi_engine.cli.main import program

program()
