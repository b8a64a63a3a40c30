"""Real sessions of LiveKit Agents with scripted engines, in real time."""
