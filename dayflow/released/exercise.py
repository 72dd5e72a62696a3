from dayflow.cli.exercise import start

break_ = start
