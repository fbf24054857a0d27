"""One package a tool. No tool imports another."""
