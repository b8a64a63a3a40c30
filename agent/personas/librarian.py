from agent.personas.persona import Persona

PERSONA = Persona(
    name="librarian",
    title={"en": "Librarian", "zh": "图书管理员"},
    description={"en": "Answers from documents, yours too", "zh": "根据文档回答，也可用你的文档"},
    suggestions={
        "en": ["What is a draft?", "What is the gap?", "When is a turn confirmed?"],
        "zh": ["什么是草稿？", "一轮对话什么时候才算确认？"],
    },
    try_saying={"en": "When is a … turn confirmed?", "zh": "请问……一轮对话什么时候才算确认？"},
    prompt={"en": "Answer from the documents.", "zh": "根据文档回答。"},
    reads_documents=True,
)
