"""The words of dates in German, Spanish, French, Russian and Chinese, each with its English.

A general parser's search is not used, because in running text it takes "die" for a Tuesday and "mar" for March.
"""

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
UNITS = ["day", "week", "month", "year"]
# Stands for every word that is no part of a date.
OTHER = "x"

# Each entry is "English: forms". Articles have no English, and are dropped.
GLOSSES = {
    "de": """january: januar, jänner; february: februar, feber; march: märz, mrz; april: april; may: mai;
        june: juni; july: juli; august: august; september: september; october: oktober; november: november;
        december: dezember; monday: montag; tuesday: dienstag; wednesday: mittwoch; thursday: donnerstag;
        friday: freitag; saturday: samstag; sunday: sonntag; day: tag, tage, tagen; week: woche, wochen;
        month: monat, monate, monaten, monats; year: jahr, jahre, jahren, jahres; today: heute; yesterday: gestern;
        tomorrow: morgen; day before yesterday: vorgestern; day after tomorrow: übermorgen;
        : der, die, das, dem, den, des, zum; on: am; in: im, in, anfang, mitte, ende; from: von, vom; to: bis;
        between: zwischen; and: und; since: seit, ab; after: nach; ago: vor;
        last: letzte, letzten, letzter, letztes, letztem, vergangene, vergangenen, vergangener, vergangenes,
        vorige, vorigen, voriger, voriges;
        this: diese, diesen, dieser, dieses, diesem; weekend: wochenende;
        next: nächste, nächsten, nächster, nächstes, nächstem, kommende, kommenden, kommender, kommendes;
        spring: frühling, frühjahr; summer: sommer; autumn: herbst; winter: winter; euros: euro, eur, dollar;
        x: guten morgen, am morgen, jeden morgen, der morgen, den morgen, frühen morgen, nächsten morgen;
        1: einer, einem, ein; 2: zwei; 3: drei; 4: vier; 5: fünf; 6: sechs; 7: sieben; 8: acht; 9: neun; 10: zehn;
        11: elf; 12: zwölf""",
    "es": """january: enero; february: febrero; march: marzo; april: abril; may: mayo; june: junio; july: julio;
        august: agosto; september: septiembre, setiembre; october: octubre; november: noviembre;
        december: diciembre; monday: lunes; tuesday: martes; wednesday: miércoles; thursday: jueves;
        friday: viernes; saturday: sábado; sunday: domingo; day: día, días; week: sem, semana, semanas;
        month: mes, meses; year: año, años; today: hoy, esta mañana, esta tarde, esta noche;
        yesterday: ayer, anoche; tomorrow: mañana; day before yesterday: anteayer, antes de ayer, antier;
        : el, la, los, las; of: de, del; in: en, durante; to: a, al, hasta; between: entre; and: y; since: desde;
        before: antes de, antes del; after: después de, después del; ago: hace; ahead: dentro de; this: este, esta;
        last: pasado, pasada, último, última, últimos, últimas; next: próximo, próxima, que viene;
        weekend: fin de semana; spring: primavera; summer: verano; autumn: otoño; winter: invierno;
        day after tomorrow: pasado mañana; euros: euros, pesos, dólares;
        x: la mañana, cada mañana, una mañana, aquella mañana; 1: una, un, primero; 2: dos; 3: tres; 4: cuatro;
        5: cinco; 6: seis; 7: siete; 8: ocho; 9: nueve; 10: diez; 15: quince""",
    "fr": """january: janvier; february: février; march: mars; april: avril; may: mai; june: juin, jun;
        july: juillet, jul; august: août; september: septembre; october: octobre; november: novembre;
        december: décembre; monday: lundi; tuesday: mardi; wednesday: mercredi; thursday: jeudi; friday: vendredi;
        saturday: samedi; sunday: dimanche; day: jour, jours; week: sem, semaine, semaines; month: mois;
        year: an, année, années, ans; today: aujourd'hui, ce matin, ce soir; yesterday: hier; tomorrow: demain;
        day before yesterday: avant-hier; day after tomorrow: après-demain; : le, la, les, l'; of: de, du, d';
        in: en, pendant, début, fin; to: à, au, jusqu'au, jusqu'à; between: entre; and: et; since: depuis;
        before: avant; after: après; ago: il y a; ahead: dans; this: ce, cet, cette, ces;
        last: dernier, dernière, derniers, dernières, passé, passée; next: prochain, prochaine;
        weekend: week-end, weekend; spring: printemps; summer: été; autumn: automne; winter: hiver; euros: euros;
        1: une, un, premier; 2: deux; 3: trois; 4: quatre; 5: cinq; 6: six; 7: sept; 8: huit; 9: neuf; 10: dix;
        11: onze; 12: douze; 15: quinze""",
    "ru": """january: янв, январь, января, январе; february: февр, февраль, февраля, фев, феврале;
        march: мар, март, марта, марте; april: апр, апрель, апреля, апреле; may: май, мая, мае;
        june: июн, июнь, июня, июне; july: июл, июль, июля, июле; august: авг, август, августа, августе;
        september: сент, сентябрь, сентября, сен, сентябре; october: окт, октябрь, октября, октябре;
        november: нояб, ноябрь, ноября, ноя, ноябре; december: дек, декабрь, декабря, декабре; monday: понедельник;
        tuesday: вторник; wednesday: среда, среду; thursday: четверг; friday: пятница, пятницу;
        saturday: суббота, субботу; sunday: воскресенье, воскресение; day: день, дн, дня, дней, сутки, суток;
        week: нед, неделя, недели, недель, неделю, неделе; month: мес, месяц, месяца, месяцев, месяце;
        year: год, года, году, лет; today: сегодня; yesterday: вчера; tomorrow: завтра;
        day before yesterday: позавчера; day after tomorrow: послезавтра; 3 day later: послепослезавтра;
        in: в, во, на, за; since: с, со; to: по, до; between: между; and: и; before: перед; after: после;
        ago: назад, тому назад; ahead: через; this: этот, этой, этом, эту, этого, этим, этих;
        last: прошлый, прошлой, прошлом, прошлую, прошлое, прошлого, прошлым, прошлых, прошлые, последние;
        next: следующий, следующей, следующем, следующую, следующее, следующего, следующих, будущем, будущей;
        weekend: выходные, выходных; spring: весной; summer: летом; autumn: осенью; winter: зимой;
        euros: рублей, евро; 1: один, одну; 2: два, две, пару; 3: три; 4: четыре; 5: пять; 6: шесть; 7: семь;
        8: восемь; 9: девять; 10: десять; 11: одиннадцать; 12: двенадцать; 15: пятнадцать; 50: пятьдесят""",
    "zh": """january: 1月; february: 2月; march: 3月; april: 4月; may: 5月; june: 6月; july: 7月;
        august: 8月; september: 9月; october: 10月; november: 11月; december: 12月;
        monday: 周一, 星期一, 礼拜一; tuesday: 周二, 星期二, 礼拜二; wednesday: 周三, 星期三, 礼拜三;
        thursday: 周四, 星期四, 礼拜四; friday: 周五, 星期五, 礼拜五; saturday: 周六, 星期六, 礼拜六;
        sunday: 周日, 星期日, 星期天, 礼拜日, 礼拜天; day: 日, 天, 号; week: 周, 星期; month: 月, 个月, 個月;
        year: 年; today: 今天, 今晚, 今日; this month: 本月, 这个月; this week: 本周, 这周, 这星期, 这个星期;
        this year: 今年; yesterday: 昨天, 昨晚, 昨日; last month: 上个月, 上月, 上個月;
        last week: 上周, 上星期, 上个星期, 上週, 上礼拜; last year: 去年; tomorrow: 明天; next month: 下个月, 下月;
        next week: 下周, 下星期, 下个星期, 下週; next year: 明年; 3 day ago: 大前天;
        day before yesterday: 前天; day after tomorrow: 后天; 3 day later: 大后天; : 的, 份, 个;
        ago: 前, 以前, 之前; later: 后, 以后, 之后; to: 到, 至; last: 过去, 最近; 2 year ago: 前年;
        last weekend: 上周末, 上个周末; spring: 春天; summer: 夏天; autumn: 秋天; winter: 冬天;
        x: 然后, 最后, 目前, 如今, 马上, 说明, 晚上, 早上""",
}
