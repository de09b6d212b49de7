"""One file for each kind of long work: what starts it, and where its result goes. Call these holding `lock`."""
