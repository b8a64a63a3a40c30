from dataclasses import replace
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
MENUS = {"size": SIZES, "roast": ROASTS, "shots": SHOTS, "drink": DRINKS, "milk": MILKS, "sugar": SUGARS}
Drink = Annotated[str, DRINKS]
Size = Annotated[str, SIZES]
Roast = Annotated[str, ROASTS]
Shots = Annotated[str, SHOTS]
Milk = Annotated[str, MILKS]
Sugar = Annotated[str, SUGARS]


@cued_by(
    *(
        "order",
        "another",
        "i'd like",
        "i would like",
        "i want",
        "i'll have",
        "i get",
        "can i have",
        "may i have",
        "give me",
    ),
    *("get me", "make me", "brew", "1杯", "点单", "我要", "想喝", "给我"),
    nouns=["my order", "the order"],
    ask={"en": "Shall I order that?", "zh": "要为您下单吗？"},
)
def place_order(
    desk: Desk,
    drink: Drink,
    size: Size | None = None,
    roast: Roast | None = None,
    shots: Shots | None = None,
    milk: Milk | None = None,
    sugar: Sugar | None = None,
) -> str:
    """Order one drink. Leave out whatever the customer did not say."""
    order = desk.records.add("order", _given(size, roast, shots, drink, milk, sugar))
    return desk.say("Coming right up: ", "好的，") + _read_back(desk, order.details)


@cued_by(
    *("change", "make it", "make that", "instead", "改", "换"),
    ask={"en": "What would you like to change?", "zh": "您想怎么改？"},
)
def change_order(
    desk: Desk,
    drink: Drink | None = None,
    size: Size | None = None,
    roast: Roast | None = None,
    shots: Shots | None = None,
    milk: Milk | None = None,
    sugar: Sugar | None = None,
) -> str:
    """Change the latest order. Give only what changes."""
    if not (order := desk.records.latest("order")):
        return desk.say("You have no order to change.", "您还没有点单。")
    details = order.details | _given(size, roast, shots, drink, milk, sugar)
    desk.records.save(replace(order, details=details))
    return desk.say("I have changed that: ", "改好了，") + _read_back(desk, details)


@cued_by("cancel", "取消", ask={"en": "Shall I cancel your order?", "zh": "要取消订单吗？"})
def cancel_order(desk: Desk) -> str:
    """Cancel the latest order."""
    if not (order := desk.records.latest("order")):
        return desk.say("You have no order to cancel.", "您还没有点单。")
    desk.records.save(replace(order, cancelled=True))
    return desk.say("Your order is cancelled.", "您的订单已取消。")


def _given(*values: str | None) -> dict[str, str]:
    return {name: value for name, value in zip(MENUS, values, strict=True) if value}


def _read_back(desk: Desk, details: dict[str, str]) -> str:
    names = {name: menu.name(details[name], desk.language) for name, menu in MENUS.items() if name in details}
    extras = [names.pop(name) for name in ("milk", "sugar") if name in names]
    return desk.say(
        f"one {' '.join(names.values())}{' with ' if extras else ''}{' and '.join(extras)}.",
        f"一份{''.join(names.values())}{'，加' if extras else ''}{'和'.join(extras)}。",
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
    functions=[place_order, change_order, cancel_order],
)
