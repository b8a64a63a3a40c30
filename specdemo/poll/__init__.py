"""The class poll: phones on a watch link follow the teacher's lesson, and vote on its prediction."""
