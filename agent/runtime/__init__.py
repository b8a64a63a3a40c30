"""The two drivers of the conversation machine: the runner and the simulator."""
