"""What a .blend file and a folder of frames keep of the fog."""
