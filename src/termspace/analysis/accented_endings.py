"""For each stemmer, the endings that it knows only by their accents: see `endings.py`.

Chosen by `benchmarks/accented_endings.py` under PyStemmer 3.1. One without accents is an exception
to a shorter one. Spanish -ción is added for PyStemmer 2.2.
"""

ACCENTED_ENDINGS = {
    "catalan": "ó iós nça ància ístic àncies",
    "czech": "ám ím tý ům ým ách ého ému ích ího ími ímu ých ými štině štiny",
    "danish": "øs øst",
    "french": "ât ée ées ère ité yés ères ïque ïste ités èrent",
    "hungarian": (
        "ó ól ént ért iót ják ján ját jét lót nál nám nél óan óba ően óra őre ővé rót zák zót "
        "ákat ékot etők óban őben óból óhoz ónak őnek óról óval ővel rték sták tták zert ették "
        "őként"
    ),
    "irish": "í áil áin íocht íochta",
    "italian": "rà iera",
    "lithuanian": (
        "ų au čia čio čių ėja ėje ėjo ėjų ėse ėti ška ško škų ųjų žia žio žių čiai čias čios čius "
        "ėjai ėjas ėjęs ėjus ėmis nėms škai škas škos žiai žius ąsias čiais ėjusi žiais"
    ),
    "polish": ("ć ł ąc ec ją ła ło ły ów ść ąca ące ący łam łem śmy ącej ącym ącego ących ącymi"),
    "portuguese": "ão ção ável ções ível ância árias áveis ência íamos ências",
    "romanian": (
        "că ră şi ţi ză ând înd şte şti ţia ţie ându eţii nţii tăţi ţiei icuţă ntaţi ţiile ţiune "
        "ţiuni nţilor ţiilor ţiunea ţiunii ţiunile ţiunilor"
    ),
    "spanish": (
        "bió gía ían irá rán ría tió derá ecía eció eran ndió derán endía íamos toria ción"
    ),
    "swedish": "ös öst",
    "turkish": (
        "ş ğa ğe ğı ğu alı arı ası ayı eği ğım ğin ğız iği ına üne adır andı anın ardı arın aydı "
        "eğiz ğına ğine ğını ğuna ğunu ılar ınca ında ıyla ünde aktır anmış asını ğımız ğında "
        "ğinde ğının ğiniz ğunun ından ıştır ünden arının asının ğimizi ğından ğinden iğinin"
    ),
}
