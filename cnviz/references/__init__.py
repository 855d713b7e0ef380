"""What was really said and meant: the tables and transcripts that hold it, finding them, and setting some aside."""
