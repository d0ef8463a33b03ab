"""A seeded, simulated robot that holds the monitor to its promise. It shares no logic with the monitor."""
