"""DiffVC: a small diffusion captioner, for a first look at a clip."""
