"""What delegation costs: one piece of work, done in every structure and counted at the endpoint."""
