from dayflow.serve import arguments_for

checked = arguments_for
