"""A page of notes reads the same in the encodings that people's older files have."""

import io

import pytest

from agent.documents.files import read_document

PAGES = {
    "gb18030": """期末考试安排在六月十二日上午九点，地点是图书馆三楼的大教室。
请同学们提前二十分钟到场，并带好学生证。

考试内容包括第三章到第八章，重点是语音识别的基本方法。可以带一张手写的笔记，但是不能使用手机。

如果因为生病不能参加，请在三天之内把医院的证明交给办公室。补考的时间会在下学期开学以后另行通知。""",
    "big5": """期末考試安排在六月十二日上午九點，地點是圖書館三樓的大教室。
請同學們提前二十分鐘到場，並帶好學生證。

考試內容包括第三章到第八章，重點是語音辨識的基本方法。可以帶一張手寫的筆記，但是不能使用手機。

如果因為生病不能參加，請在三天之內把醫院的證明交給辦公室。補考的時間會在下學期開學以後另行通知。""",
    "euc_kr": """기말고사는 6월 12일 오전 9시에 도서관 3층 대강의실에서 열립니다. 학생증을 꼭 가져오세요.

시험 범위는 3장부터 8장까지입니다. 손으로 쓴 메모 한 장은 가져올 수 있지만 휴대전화는 사용할 수 없습니다.

아파서 참석하지 못하면 사흘 안에 진단서를 사무실에 내야 합니다. 재시험 날짜는 다음 학기에 알려 드립니다.""",
    "shift_jis": """期末試験は六月十二日の午前九時から、図書館三階の大教室で行います。
学生証を忘れないでください。

範囲は第三章から第八章までです。手書きのメモを一枚だけ持ち込めますが、スマートフォンは使えません。

病気で受けられない場合は、三日以内に診断書を事務室へ出してください。追試の日程は来学期にお知らせします。""",
    "cp1250": """Egzamin końcowy odbędzie się dwunastego czerwca o dziewiątej, w dużej sali na trzecim piętrze
biblioteki. Proszę przyjść dwadzieścia minut wcześniej i zabrać ze sobą legitymację.

Obowiązują rozdziały od trzeciego do ósmego. Można mieć jedną kartkę z własnymi notatkami, ale nie wolno
używać telefonu. Kto zachoruje, musi w ciągu trzech dni złożyć zaświadczenie w sekretariacie.""",
    "cp1251": """Экзамен состоится двенадцатого июня в девять часов, в большой аудитории на третьем этаже.

Можно принести один лист с записями, но пользоваться телефоном нельзя. Не забудьте студенческий билет.""",
    "cp1252": """L’examen final aura lieu le douze juin à neuf heures, dans la grande salle au troisième étage
de la bibliothèque. Merci d’arriver vingt minutes à l’avance, avec votre carte d’étudiant.

Il porte sur les chapitres trois à huit. Une feuille de notes écrites à la main est autorisée, mais le
téléphone doit être éteint. En cas de maladie, déposez un certificat au secrétariat dès que possible.""",
}


def passages(data):
    return read_document("notes.txt", io.BytesIO(data))


@pytest.mark.parametrize("own", PAGES)
@pytest.mark.parametrize("encoding", [None, "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_page_reads_like_its_utf8_copy(own, encoding):
    expected = passages(PAGES[own].encode())
    assert expected[0].text[:20] == PAGES[own][:20]
    assert passages(PAGES[own].encode(encoding or own)) == expected
