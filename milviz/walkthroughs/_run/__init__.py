"""What a method runs on, and what it ends in. Nothing here knows how it is looked at."""
