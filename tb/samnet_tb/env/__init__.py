"""The pyuvm environment: agents, monitor, predictor, scoreboard and coverage."""
