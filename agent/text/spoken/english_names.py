"""What English symbols and abbreviations stand for."""


def _table(rows: str) -> dict[str, str]:
    """Each row is a written form, with _ for a space, and then its words."""
    pairs = (row.strip().split(" ", 1) for row in rows.split(","))
    return {form.replace("_", " "): words for form, words in pairs}


MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
# The unit, and its hundredth if it has one.
CURRENCIES = {
    **dict.fromkeys(("$", "US$", "USD"), ("dollar", "cent")),
    **dict.fromkeys(("€", "EUR"), ("euro", "cent")),
    **dict.fromkeys(("£", "GBP"), ("pound", "penny")),
    **dict.fromkeys(("¥", "JPY"), ("yen", "")),
    **dict.fromkeys(("CN¥", "CNY", "RMB"), ("yuan", "")),
    **dict.fromkeys(("₹", "INR"), ("rupee", "")),
    "₩": ("won", ""),
}
MAGNITUDES = _table("k thousand, m million, mn million, b billion, bn billion, t trillion, tn trillion")
UNITS = _table("""
    nm nanometer, µm micrometer, μm micrometer, mm millimeter, cm centimeter, m meter, km kilometer,
    ft foot, yd yard, mi mile, mg milligram, g gram, kg kilogram, oz ounce, fl_oz fluid ounce, lb pound,
    lbs pound, ml milliliter, mL milliliter, l liter, L liter, gal gallon, tsp teaspoon, tbsp tablespoon,
    ns nanosecond, µs microsecond, μs microsecond, ms millisecond, s second, sec second, secs second,
    min minute, mins minute, h hour, hr hour, hrs hour, yr year, yrs year, mph mile per hour,
    kph kilometer per hour, mpg mile per gallon, rpm revolution per minute, bpm beat per minute,
    fps frame per second, Hz hertz, kHz kilohertz, MHz megahertz, GHz gigahertz, kB kilobyte, KB kilobyte,
    MB megabyte, GB gigabyte, TB terabyte, kbps kilobit per second, Mbps megabit per second,
    Gbps gigabit per second, W watt, kW kilowatt, MW megawatt, GW gigawatt, kWh kilowatt hour, V volt,
    mAh milliamp hour, kJ kilojoule, cal calorie, kcal kilocalorie, dB decibel, Pa pascal, kPa kilopascal,
    psi pound per square inch, hp horsepower, px pixel, sq_ft square foot, sq_mi square mile,
    sq_km square kilometer, sq_m square meter, ¢ cent, ° degree, °C degree Celsius, °F degree Fahrenheit,
    °_C degree Celsius, °_F degree Fahrenheit, °K kelvin
""")
PLURALS = _table("foot feet, penny pence, half halves, yen yen, yuan yuan, won won, horsepower horsepower")
# These lead into a name or a phrase, so their full stop never ends a sentence.
TITLES = _table("""
    Dr Doctor, Mr Mister, Mrs Missus, Ms Miz, Prof Professor, St Saint, Mt Mount, Gen General, Capt Captain,
    Sgt Sergeant, Lt Lieutenant, Rev Reverend, Gov Governor, Sen Senator
""")
LINKS = _table("e.g. for example, i.e. that is, vs. versus, vs versus, approx. approximately, w/ with")
BEFORE_NUMBERS = _table("""
    no number, nos numbers, vol volume, ch chapter, fig figure, p page, pp pages, apt apartment,
    ext extension, c circa, ca circa
""")
STREETS = _table("St Street, Dr Drive, Ave Avenue, Rd Road, Blvd Boulevard, Ln Lane, Hwy Highway")
ABBREVIATIONS = _table("""
    etc et cetera, Jr Junior, Sr Senior, Inc Incorporated, Ltd Limited, Corp Corporation, Dept Department,
    Ave Avenue, Blvd Boulevard, Tue Tuesday, Tues Tuesday, Thu Thursday, Thurs Thursday, Fri Friday
""")
SYMBOLS = _table("""
    % percent, ‰ per mille, & and, @ at, + plus, = equals, == equals, × times, ÷ divided by, ± plus or minus,
    ≈ approximately, ≠ is not equal to, != is not equal to, < is less than, > is greater than,
    ≤ is at most, <= is at most, ≥ is at least, >= is at least, √ the square root of, π pi, ∞ infinity,
    ° degrees, °C degrees Celsius, °F degrees Fahrenheit, § section, → to, -> to, $ dollars, € euros,
    £ pounds, ¥ yen
""")
# A Roman numeral after one of these is a cardinal number. After a name it is an ordinal.
NUMBERED_THINGS = (
    "war|chapter|part|act|scene|book|volume|section|article|phase|stage|type|class|level|grade|title|"
    "episode|bowl|appendix|table|figure|mark|apollo|vatican|rocky|fantasy|saturn|series|round|unit|numeral"
)
# After these names even I, V and X are numerals.
RULERS = (
    "Alexander|Benedict|Catherine|Charles|Constantine|Darius|Edward|Elizabeth|Francis|Frederick|George|"
    "Henry|James|John|Leo|Louis|Mary|Napoleon|Nicholas|Paul|Peter|Philip|Pius|Richard|Wilhelm|William"
)
