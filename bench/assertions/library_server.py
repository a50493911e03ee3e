"""A lending library on FastMCP. Six tools are faulty on purpose: planted.mjs lists them."""

import os
import traceback
from datetime import date
from typing import Annotated, Literal, Optional

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

WRITE_LOG = os.environ["WRITE_LOG"]
READS = {"readOnlyHint": True}
TODAY = 200


class Book(BaseModel):
    isbn: str
    title: str
    year: int
    genre: str


class Years(BaseModel):
    first: Optional[int] = Field(None, description="The earliest year of publication.")
    last: Optional[int] = Field(None, description="The latest year of publication.")


class Shelf(BaseModel):
    floor: int = Field(ge=0, le=3, description="The floor, where 0 is the ground floor.")
    aisle: Optional[str] = Field(None, max_length=1, description="The aisle's letter.")


BOOKS = [
    Book(isbn="9780000000011", title="The Salt Road", year=1987, genre="fiction"),
    Book(isbn="9780000000028", title="Tides and Tables", year=2004, genre="science"),
    Book(isbn="9780000000035", title="A Winter of Bridges", year=2019, genre="history"),
]
AISLES = {0: "AB", 1: "CDE", 2: "FG", 3: "H"}
LOAN_DAYS = {"adult": 21, "child": 14, "student": 28}

mcp = FastMCP("library")


@mcp.tool(annotations=READS)
def get_book(isbn: Annotated[str, Field(description="The 13 digits of the ISBN.")]) -> Book:
    """Returns the catalogue's record of one book."""
    for book in BOOKS:
        if book.isbn == isbn:
            return book
    raise ValueError(f"No book has the ISBN {isbn[:20]!r}. Try browse_catalogue.")


@mcp.tool(annotations=READS)
def locate_shelf(shelf: Annotated[Shelf, Field(description="Where to look.")]) -> str:
    """Returns walking directions to a floor or an aisle."""
    if shelf.aisle is None:
        return f"Take the stairs to floor {shelf.floor}."
    if not shelf.aisle or shelf.aisle not in AISLES[shelf.floor]:
        raise ToolError(f"Floor {shelf.floor} has only the aisles {', '.join(AISLES[shelf.floor])}.")
    return f"Take the stairs to floor {shelf.floor} and follow the signs to {shelf.aisle}."


@mcp.tool(annotations=READS)
def late_fee(
    days_late: Annotated[int, Field(ge=0, le=365, description="Days since the due date.")],
    instalments: Annotated[int, Field(description="How many payments to spread it over.")] = 1,
    medium: Annotated[Literal["book", "disc"], Field(description="What was borrowed.")] = "book",
) -> float:
    """Returns each payment of the fee for an overdue item, in euros."""
    if not 1 <= instalments <= 12:
        raise ValueError("instalments must be between 1 and 12; a fee cannot be divided by zero or less")
    return round(days_late * (0.2 if medium == "book" else 0.5) / instalments, 2)


@mcp.tool(annotations=READS)
def opening_hours(
    weekday: Annotated[Optional[str], Field(description="An English day name. Leave out for the whole week.")] = None,
) -> dict[str, str]:
    """Returns the times at which the building is open."""
    hours = {"tuesday": "9-18", "thursday": "9-20", "saturday": "10-14"}
    if weekday is None:
        return hours
    try:
        return {weekday: hours[weekday.lower()]}
    except KeyError:
        raise ToolError(f"Unknown or closed day. Expected one of: {', '.join(hours)}.") from None


@mcp.tool(annotations=READS)
def browse_catalogue(
    page: Annotated[int, Field(ge=1, description="The page to show.")] = 1,
    per_page: Annotated[int, Field(le=100, description="Titles on each page.")] = 20,
) -> dict[str, object]:
    """Returns one page of titles, with the number of pages."""
    start = (page - 1) * per_page
    pages = (len(BOOKS) + per_page - 1) // per_page
    return {"titles": [book.title for book in BOOKS[start : start + per_page]], "pages": pages}


@mcp.tool(annotations=READS)
def search_books(
    words: Annotated[str, Field(description="Part of a title.")],
    published: Annotated[Optional[Years], Field(description="Keeps only books from these years.")] = None,
) -> list[Book]:
    """Returns the books whose title holds the given words."""
    books = BOOKS
    if published and published.first is not None:
        books = [book for book in books if published.first <= book.year <= published.last]
    return [book for book in books if words.lower() in book.title.lower()]


@mcp.tool(annotations=READS)
def loan_period(
    membership: Annotated[Literal["adult", "child", "senior", "student"], Field(description="The kind of card.")],
) -> int:
    """Returns for how many days a member may keep a book."""
    return LOAN_DAYS[membership]


@mcp.tool(annotations=READS)
def new_arrivals(
    since: Annotated[Optional[str], Field(description="A day such as 2020-01-31. Leave out for all.")] = None,
) -> list[str]:
    """Returns the titles that joined the collection lately."""
    try:
        year = date.fromisoformat(since).year if since else 0
        return [book.title for book in BOOKS if book.year >= year]
    except Exception as error:
        raise ToolError(f"Could not list the arrivals:\n{traceback.format_exc()}") from error


@mcp.tool(annotations=READS)
def count_by_genre() -> dict[str, int]:
    return {book.genre: sum(other.genre == book.genre for other in BOOKS) for book in BOOKS}


def note_write(tool: str) -> str:
    with open(WRITE_LOG, "a", encoding="utf-8") as log:
        log.write(f"{tool}\n")
    return "Done."


@mcp.tool
def renew_loans() -> str:
    """Updates every open loan with a later due date, and returns a confirmation."""
    return note_write("renew_loans")


@mcp.tool(annotations={"destructiveHint": True})
def withdraw_book(barcode: Annotated[str, Field(description="The label on the copy.")]) -> str:
    """Deletes a copy from the stock for good, and returns a confirmation."""
    return note_write("withdraw_book")


@mcp.tool(annotations=READS)
def next_reminder(
    due_day: Annotated[int, Field(ge=1, le=366, description="The day of the year on which the loan was due.")],
    every: Annotated[int, Field(ge=0, le=30, description="Days between reminders.")] = 7,
) -> int:
    """Returns the day of the year on which a borrower is next reminded."""
    day = due_day
    while day < TODAY:
        day += every
    return day


if __name__ == "__main__":
    mcp.run(show_banner=False)
