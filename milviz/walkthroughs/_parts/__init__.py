"""The panels, marks and frames that the stories share."""
