from agent.runtime.shelf import Shelf

shelf = Shelf()
