from dataclasses import replace
from typing import Annotated, Any

from agent.personas.desk import Desk
from agent.personas.facts import built_in_examples, built_in_sheet
from agent.personas.persona import Persona
from agent.personas.slots import Menu, Quantity, RowOf, YesNo
from agent.personas.slots.slot import NONE
from agent.personas.tools import read_only, rehearsed, requested_by

EXAMPLES = built_in_examples("cafe.toml")
AMOUNTS = ("some", "a bit of", "a little bit of", "a lot of", "lots of")
OUNCES = ("eight", "twelve", "sixteen", "twenty")


def in_any_amount(items: dict[str, list[str]]) -> Menu:
    amounts: dict[str, list[str]] = {f"{amount} {item}": [] for amount in AMOUNTS for item in items}
    return Menu(items | amounts, removable=True)


DRINKS = Menu(
    {
        "coffee": ["咖啡"],
        "house coffee": ["招牌咖啡"],
        "drip coffee": ["filter coffee", "滴滤咖啡"],
        "iced coffee": ["ice coffee", "冰咖啡"],
        "espresso": ["expresso", "浓缩咖啡", "浓缩"],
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
    {"small": ["小杯", "小的", "小份"], "medium": ["中杯"], "large": ["big", "大杯", "大的", "大份"]}
    | {f"{n} ounce": [f"{n} oz"] for n in OUNCES},
    not_before=["roast"],
    removable=True,
)
ROASTS = Menu(
    {"light roast": ["浅烘"], "medium roast": ["中烘", "中度烘焙"], "dark roast": ["the dark", "深烘"]},
    removable=True,
)
SHOTS = Menu(
    {
        "single shot": ["one shot", "single", "单份"],
        "double shot": ["two shots", "double", "extra shot", "双份"],
        "triple shot": ["three shots", "triple", "三份"],
    },
    removable=True,
)
MILKS = in_any_amount(
    {
        "milk": ["牛奶"],
        "whole milk": ["full fat milk", "全脂奶", "全脂牛奶", "全脂"],
        "skim milk": ["skimmed milk", "skim", "skinny", "脱脂奶", "脱脂牛奶", "脱脂"],
        "soy milk": ["soya milk", "soy", "soya", "豆奶", "豆浆"],
        "almond milk": ["almond", "杏仁奶"],
        "oat milk": ["oatmilk", "oat", "燕麦奶", "燕麦"],
        "cream": ["奶油"],
    }
)
_SUGARS = in_any_amount({"sugar": ["糖"], "brown sugar": ["红糖"], "sweetener": ["代糖"]})
SUGARS = replace(
    _SUGARS,
    items={
        **_SUGARS.items,
        "a bit of sugar": ["less sugar", "少糖", "少放糖", "少加糖", "微糖"],
        "two sugars": [],
        "three sugars": [],
    },
)
MENUS = {"size": SIZES, "roast": ROASTS, "shots": SHOTS, "drink": DRINKS, "milk": MILKS, "sugar": SUGARS}
Drink = Annotated[str, DRINKS]
Size = Annotated[str, SIZES]
Roast = Annotated[str, ROASTS]
Shots = Annotated[str, SHOTS]
Milk = Annotated[str, MILKS]
Sugar = Annotated[str, SUGARS]
Decaf = Annotated[
    bool, YesNo(["decaf", "decaffeinated", "decaff", "低因", "无咖啡因", "低咖啡因"], ["caffeinated"])
]
Iced = Annotated[bool, YesNo(["iced", "ice", "cold", "over ice", "冰", "冷"], ["hot", "热", "去冰", "常温"])]
ToGo = Annotated[
    bool,
    YesNo(
        ["to go", "takeaway", "take away", "takeout", "take out", "打包", "带走", "外带"],
        ["for here", "to stay", "drink in", "have in", "it here", "sit in", "堂食", "在这喝", "在这里喝"],
        for_all=True,
    ),
]
HowMany = Annotated[int, Quantity(ask={"en": "How many would you like?", "zh": "请问要几杯？"})]
PRICES = {"en": 4, "zh": 25}  # of any drink, in dollars and in yuan


def describe(details: dict[str, Any], language: str) -> str:
    names = {name: menu.name(details[name], language) for name, menu in MENUS.items() if name in details}
    extras = [names.pop(name) for name in ("milk", "sugar") if name in names]
    decaf, to_go, count = details.get("decaf", False), details.get("to_go", False), details.get("quantity", 1)
    iced = details.get("iced", False) and not details["drink"].startswith("iced")
    *kinds, drink = names.values()
    if language == "zh":
        drinks = f"{count if count > 1 else '一'}份{''.join(kinds)}{'低因' * decaf}{'冰' * iced}{drink}"
        return f"{drinks}{'，加' if extras else ''}{'和'.join(extras)}{'，打包' * to_go}"
    drink = " ".join([*kinds, *["decaf"] * decaf, *["iced"] * iced, drink])
    drinks = f"{count} {drink}s" if count > 1 else f"one {drink}"
    return f"{drinks}{' with ' if extras else ''}{' and '.join(extras)}{', to go' * to_go}"


ORDER = RowOf("order", describe)
Which = Annotated[str, ORDER]


@rehearsed
@requested_by(**EXAMPLES["place_order"], about=ORDER)
def place_order(
    desk: Desk,
    drink: Drink,
    size: Size | None = None,
    roast: Roast | None = None,
    shots: Shots | None = None,
    milk: Milk | None = None,
    sugar: Sugar | None = None,
    quantity: HowMany = 1,
    decaf: Decaf | None = None,
    iced: Iced | None = None,
    to_go: ToGo | None = None,
) -> str:
    """Order one kind of drink. Leave out whatever the customer did not say."""
    order = desk.records.add(
        "order", _updated({}, size, roast, shots, drink, milk, sugar, quantity, decaf, iced, to_go)
    )
    return desk.say("Coming right up: {}.", "好的，{}。").format(describe(order.details, desk.language))


@rehearsed
@requested_by(**EXAMPLES["change_order"], about=ORDER)
def change_order(
    desk: Desk,
    drink: Drink | None = None,
    size: Size | None = None,
    roast: Roast | None = None,
    shots: Shots | None = None,
    milk: Milk | None = None,
    sugar: Sugar | None = None,
    quantity: HowMany | None = None,
    which: Which | None = None,
    decaf: Decaf | None = None,
    iced: Iced | None = None,
    to_go: ToGo | None = None,
) -> str:
    """Change a drink that was ordered. Give only what changes."""
    if not (order := ORDER.find(desk, which)):
        return desk.say("You have no order to change.", "您还没有点单。")
    details = _updated(order.details, size, roast, shots, drink, milk, sugar, quantity, decaf, iced, to_go)
    desk.records.save(replace(order, details=details))
    same = details == order.details
    lead = (
        desk.say("Your order is already {}.", "您点的本来就是{}。")
        if same
        else desk.say("I have changed that: {}.", "改好了，{}。")
    )
    return lead.format(describe(details, desk.language))


@rehearsed
@requested_by(**EXAMPLES["cancel_order"], about=ORDER)
def cancel_order(desk: Desk, which: Which | None = None) -> str:
    """Cancel a drink that was ordered."""
    if not (order := ORDER.find(desk, which)):
        return desk.say("You have no order to cancel.", "您还没有点单。")
    desk.records.save(replace(order, cancelled=True))
    return desk.say("Your order is cancelled: {}.", "您的订单已取消：{}。").format(
        describe(order.details, desk.language)
    )


@read_only
@requested_by(**EXAMPLES["read_order"])
def read_order(desk: Desk) -> str:
    """Say what the customer has ordered, and what it costs in all."""
    standing = desk.rows("order")
    # Not last week's too.
    orders = [order for order in standing if order.number in desk.touched] or standing[-1:]
    price = PRICES[desk.language]
    if not orders:
        return desk.say(
            f"You have ordered nothing yet. Every drink is {price} dollars.", f"您还没有点单。每杯{price}元。"
        )
    drinks = [describe(order.details, desk.language) for order in orders]
    total = price * sum(order.details.get("quantity", 1) for order in orders)
    return desk.say(
        f"You have {' and '.join(drinks)}. That is {total} dollars.",
        f"您点了{'；'.join(drinks)}。一共{total}元。",
    )


def _updated(details: dict[str, Any], *values: Any) -> dict[str, Any]:
    given = zip((*MENUS, "quantity", "decaf", "iced", "to_go"), values, strict=True)
    merged = details | {name: value for name, value in given if value is not None}
    if merged.get("iced") is False:
        merged["drink"] = merged["drink"].removeprefix("iced ")
    return {
        name: value
        for name, value in merged.items()
        if value not in (NONE, False) and (name, value) != ("quantity", 1)
    }


PERSONA = Persona(
    name="cafe",
    title={"en": "Café", "zh": "咖啡馆"},
    description={"en": "Takes and changes drink orders", "zh": "点饮品、改单和取消"},
    suggestions={
        "en": ["A large latte, please.", "What is my total?", "Cancel my order."],
        "zh": ["来一杯大杯拿铁。", "一共多少钱？", "取消我的订单。"],
    },
    try_saying={"en": "A large latte with … soy milk.", "zh": "我想要……一杯大杯拿铁。"},
    prompt={
        "en": "You take orders at a cafe, in one short spoken sentence. Only the drink is needed for an "
        "order. Get a total from a tool. Never say that an order is placed, changed or cancelled unless a "
        "tool has done it.",
        "zh": "你是咖啡馆的店员，请用一句简短的中文口语回答。点单只需要知道饮品，总价要用工具查。"
        "工具没有办好之前，不要说已经下单、改好或取消。",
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
            *("triple shot", "skim milk", "soy milk", "almond milk", "sweetener", "eight ounce", "a bit of"),
        ],
        "zh": ["拿铁", "卡布奇诺", "美式", "摩卡", "浓缩", "大杯", "中杯", "豆奶"],
    },
    functions=[place_order, change_order, cancel_order, read_order],
    sheet=built_in_sheet("cafe.toml", "courtesies.toml"),
)
