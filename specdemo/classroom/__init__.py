"""The watch link, and the class poll that runs on it.

Watching: `broadcast` sends a browser's conversations over `channel` to `relay`, which serves the audience.
The poll: phones follow the teacher's lesson and vote. `store` has the rules, and `room` reads the result.
"""
