from typing import Annotated

from agent.personas.desk import Desk
from agent.personas.menu import Menu
from agent.personas.persona import Persona
from agent.personas.tools import cued_by

AMOUNTS = ("some", "a bit of", "a little bit of", "a lot of", "lots of")
OUNCES = ("eight", "twelve", "sixteen", "twenty")


def in_any_amount(items: dict[str, list[str]]) -> Menu:
    amounts: dict[str, list[str]] = {f"{amount} {item}": [] for amount in AMOUNTS for item in items}
    return Menu(items | amounts)


DRINKS = Menu(
    {
        "coffee": ["咖啡"],
        "house coffee": ["招牌咖啡"],
        "drip coffee": ["滴滤咖啡"],
        "iced coffee": ["ice coffee", "冰咖啡"],
        "espresso": ["浓缩咖啡", "浓缩"],
        "americano": ["美式咖啡", "美式"],
        "cappuccino": ["卡布奇诺"],
        "latte": ["拿铁", "拿铁咖啡"],
        "mocha": ["摩卡", "摩卡咖啡"],
        "iced mocha": ["ice mocha", "冰摩卡"],
        "tea": ["茶"],
        "green tea": ["绿茶"],
        "black tea": ["红茶"],
        "iced tea": ["ice tea", "冰茶"],
    },
    ask={"en": "Which drink would you like?", "zh": "请问您想喝什么？"},
)
SIZES = Menu(
    {"small": ["小杯"], "medium": ["中杯"], "large": ["大杯"]} | {f"{n} ounce": [f"{n} oz"] for n in OUNCES},
    not_before=["roast"],
)
ROASTS = Menu({"light roast": ["浅烘"], "medium roast": ["中烘", "中度烘焙"], "dark roast": ["深烘"]})
SHOTS = Menu(
    {
        "single shot": ["one shot", "单份"],
        "double shot": ["two shots", "双份"],
        "triple shot": ["three shots", "三份"],
    }
)
MILKS = in_any_amount(
    {
        "milk": ["牛奶"],
        "whole milk": ["全脂奶"],
        "skim milk": ["脱脂奶"],
        "soy milk": ["豆奶"],
        "almond milk": ["杏仁奶"],
        "oat milk": ["燕麦奶"],
        "cream": ["奶油"],
    }
)
SUGARS = in_any_amount({"sugar": ["糖"], "brown sugar": ["红糖"], "sweetener": ["代糖"]})


@cued_by(
    "order", "another", "cup", "drink", "i'd like", "i want", "can i", "may i", "杯", "点单", "我要", "想喝"
)
def place_order(
    desk: Desk,
    drink: Annotated[str, DRINKS],
    size: Annotated[str, SIZES] | None = None,
    roast: Annotated[str, ROASTS] | None = None,
    shots: Annotated[str, SHOTS] | None = None,
    milk: Annotated[str, MILKS] | None = None,
    sugar: Annotated[str, SUGARS] | None = None,
) -> str:
    """Order one drink. Leave out whatever the customer did not say."""
    order = {"drink": drink, "size": size, "roast": roast, "shots": shots, "milk": milk, "sugar": sugar}
    desk.records.add("order", {name: value for name, value in order.items() if value})
    parts = ((SIZES, size), (ROASTS, roast), (SHOTS, shots), (DRINKS, drink))
    cup = [menu.name(item, desk.language) for menu, item in parts if item]
    extras = [menu.name(item, desk.language) for menu, item in ((MILKS, milk), (SUGARS, sugar)) if item]
    return desk.say(
        f"Coming right up: one {' '.join(cup)}{' with ' if extras else ''}{' and '.join(extras)}.",
        f"好的，一份{''.join(cup)}{'，加' if extras else ''}{'和'.join(extras)}。",
    )


PERSONA = Persona(
    name="cafe",
    title={"en": "Café", "zh": "咖啡馆"},
    try_saying={"en": "A large latte … with soy milk.", "zh": "来一杯大杯拿铁……加豆奶。"},
    prompt={
        "en": "You take orders at a cafe, in one short spoken sentence. It serves coffee, espresso, "
        "americano, cappuccino, latte, mocha and tea, and every drink costs 4 dollars. Only the drink is "
        "needed for an order. Never say that an order is placed unless a tool has placed it.",
        "zh": "你是咖啡馆的店员，请用一句简短的中文口语回答。"
        "店里有咖啡、浓缩、美式、卡布奇诺、拿铁、摩卡和茶，每杯25元。"
        "点单只需要知道饮品。工具没有下单之前，不要说已经下单。",
    },
    examples={
        "en": [
            ("Do you have tea?", "Yes, we have green, black and iced tea."),
            ("Hello.", "Hello, which drink would you like?"),
        ],
        "zh": [("有茶吗？", "有绿茶、红茶和冰茶。"), ("你好。", "您好，想喝点什么？")],
    },
    vocabulary={
        "en": [
            *(
                "latte",
                "cappuccino",
                "americano",
                "espresso",
                "mocha",
                "iced mocha",
                "iced coffee",
                "drip coffee",
            ),
            *(
                "house coffee",
                "tea",
                "light roast",
                "medium roast",
                "dark roast",
                "twelve ounce",
                "single shot",
            ),
            *("triple shot", "skim milk", "soy milk", "almond milk", "sweetener"),
        ],
        "zh": ["拿铁", "卡布奇诺", "美式", "摩卡", "浓缩", "大杯", "中杯", "豆奶"],
    },
    functions=[place_order],
)
