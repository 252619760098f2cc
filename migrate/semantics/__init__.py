"""What V1 and V2 make of a stack of files, and the proof that compares them."""
