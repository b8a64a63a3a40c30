"""A solution of the lab. A line that ends in a step's number is first needed in that step."""


class Drafter:
    def __init__(self):
        self.draft = None
        self.started = 0  # 5

    def start(self, agent):
        if self.draft or not agent.paused or not agent.words:
            return
        if self.started >= agent.max_drafts:  # 5
            return  # 5
        self.started += 1  # 5
        self.draft = agent.new_draft()
        self.words = agent.words  # 2
        self.history, self.tools = agent.history, agent.tools  # 4

    def check(self, agent):
        if not self.draft:
            return
        if not agent.same_words(self.words, agent.words):  # 2
            self.discard("words_changed")  # 2
        elif self.history != agent.history:  # 4
            self.discard("history_changed")  # 4
        elif self.tools != agent.tools:  # 4
            self.discard("tools_changed")  # 4

    def discard(self, reason):  # 2
        self.draft.discard(reason)  # 2
        self.draft = None  # 2

    def keep(self):
        self.started = 0  # 5
        draft, self.draft = self.draft, None
        return draft
