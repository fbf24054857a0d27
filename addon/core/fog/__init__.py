"""Line of sight, exact at texel centres."""
