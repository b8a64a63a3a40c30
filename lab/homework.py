"""Your homework. Read README.md, and grade this file with: python scripts/lab

你的作业。请先读 README.zh.md，评分命令是：python scripts/lab --language zh
"""


class Drafter:
    def __init__(self):
        self.draft = None  # the hidden draft, if there is one / 隐藏的草稿（如果有）

    def start(self, agent):
        # Step 1: start a draft in a pause. / 第 1 步：在停顿时开始一份草稿。
        # Step 5: stay within the budget. / 第 5 步：不超出预算。
        pass

    def check(self, agent):
        # Steps 2 and 3: have the words changed? / 第 2、3 步：话变了吗？
        # Step 4: has anything else changed? / 第 4 步：还有别的变了吗？
        pass

    def discard(self, reason):
        # Step 2: discard the draft, and forget it. / 第 2 步：丢弃草稿，并且忘掉它。
        pass

    def keep(self):
        # The turn is confirmed: hand over the draft. / 这一轮已确认：交出草稿。
        draft, self.draft = self.draft, None
        return draft
