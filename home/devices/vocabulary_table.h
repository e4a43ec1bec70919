// To teach Hearth a word, add it to a row here, in lower case. A term of several words is written
// as one, so "frontdoor" matches "front door" too, and the longest term wins. Plurals, and
// compounds of listed terms such as "Flurfenster", need no entry.
#pragma once

#include <string_view>

#include "home/devices/vocabulary.h"

namespace hearth {

struct VocabularyRow {
  Term term;
  std::string_view english;
  std::string_view german = {};
  std::string_view french = {};
};

inline constexpr VocabularyRow kVocabulary[] = {
    {{Sense::kMotion}, "motion pir movement moving motiondetection", "bewegung bwm", "mouvement"},
    {{Sense::kOccupancy}, "occupancy occupied", "belegung belegt", "occupation occupé"},
    {{Sense::kPresence}, "presence", "präsenz anwesenheit"},
    {{Sense::kContact},
     "contact magnetic magnet reed opening openclose accesscontrol",
     "kontakt öffnung",
     "ouverture"},
    {{Sense::kPressure}, "pressure mat pad", "matte druck", "tapis pression"},
    {{Sense::kCall},
     "pendant help sos panic emergency callbutton helpbutton alarmbutton carebutton nursecall "
     "lifeline "
     "pullcord alarmcord personalalarm medicalalert medicalalarm careline",
     "notruf hausnotruf notfall panik funkfinger ruftaster rufknopf hilferuf hilfeknopf alarmknopf",
     "médaillon pendentif urgence panique téléassistance téléalarme boutondappel boutonappel "
     "boutondalerte boutonalerte"},
    {{Sense::kSmoke},
     "smoke firealarm firedetector firesensor heatalarm heatdetector",
     "rauch rauchwarnmelder feuermelder feueralarm brandmelder hitzemelder",
     "fumée incendie daaf"},
    {{Sense::kCarbonMonoxide},
     "co carbonmonoxide monoxide",
     "kohlenmonoxid",
     "monoxyde monoxydedecarbone"},
    {{Sense::kGas},
     "gasalarm gasdetector gasdetected gassensor gasleak methane",
     "gasmelder gaswarner gasleck",
     "fuitedegaz fuitegaz détecteurdegaz détecteurgaz"},
    {{Sense::kWater},
     "leak leakage overflow flood flooding moisture watersensor wateralarm waterdetector",
     "leck leckage wassermelder wassersensor wasseralarm überschwemmung",
     "fuite inondation détecteurdeau"},
    {{Sense::kFall}, "fall fallen falldown", "sturz", "chute"},
    {{Sense::kTemperature}, "temperature temp thermometer", "temperatur", "thermomètre"},
    {{Sense::kHumidity},
     "humidity hygrometer",
     "feuchte feuchtigkeit luftfeuchte luftfeuchtigkeit",
     "humidité hygrométrie"},
    {{Sense::kPower}, "power watt wattage", "leistung", "puissance"},
    {{Sense::kSwitch},
     "switch plug outlet socket relay electric running mediaplayer",
     "schalter steckdose stecker",
     "prise interrupteur"},
    {{Sense::kUnsure},
     "button action click pushed vibration acceleration tilt safety",
     "knopf taster taste erschütterung",
     "bouton"},
    {{Sense::kUnrelated},
     "battery batterylow lowbattery tamper tampered update firmware connectivity connected "
     "connection available online reachable charging plugged problem fault error trouble rssi lqi "
     "linkquality signal voltage current energy meter illuminance illumination lux brightness "
     "light lamp bulb led dimmer dark daylight sun rain wind weather sound noise siren chime mode "
     "test selftest mute muted silenced sensitivity timeout duration distance calibration enabled "
     "lock locked unlocked blind curtain shutter workday holiday remoteui automation script scene "
     "identify restart co2 carbondioxide voc airquality airpressure dewpoint setpoint "
     "targettemperature devicetemperature colortemperature soilmoisture poweroutage powerstatus "
     "powerfactor powermanagement powersupply nodestatus coverremoved maintenance",
     "batterie akku sabotage manipulation verbindung störung spannung energie zähler helligkeit "
     "beleuchtung licht lampe leuchte sonne regen wetter sirene schloss rollladen jalousie "
     "empfindlichkeit luftdruck",
     "pile tension compteur luminosité éclairement éclairage lumière ampoule pluie météo serrure "
     "verrou volet miseàjour"},

    {{Sense::kRadar}, "radar mmwave fp1 fp2 fp300 ld2410 ld2450"},
    {{Sense::kDoor}, "door firedoor windowdoor", "tür türe", "porte"},
    {{Sense::kOutsideDoor, kEntrance},
     "frontdoor backdoor reardoor sidedoor maindoor outsidedoor outerdoor exteriordoor "
     "externaldoor "
     "entrancedoor entrydoor exitdoor patiodoor gardendoor porchdoor streetdoor flatdoor "
     "apartmentdoor garagedoor doorfront doorback emergencyexit emergencydoor",
     "haustür haustüre wohnungstür wohnungstüre eingangstür eingangstüre hintertür nebentür "
     "seitentür garagentor",
     "porteentrée portedentrée porteprincipale portearrière portedederrière portedeservice "
     "portefenêtre portegarage portedegarage portedugarage"},
    {{Sense::kOpenable},
     "window drawer cupboard cabinet closet pillbox medicinebox stairgate",
     "fenster schublade schrank",
     "fenêtre tiroir placard armoire pilulier"},
    {{Sense::kOpenable, "Bedroom"}, "wardrobe", "kleiderschrank", "penderie"},
    {{Sense::kOpenable, "Bathroom"}, "flush", "spülung", "chasse"},
    {{Sense::kBed, "Bedroom"},
     "bed inbed mattress sleepmat sleepingpad",
     "bett matratze",
     "lit matelas"},
    {{Sense::kChair, "Lounge"}, "sofa couch settee armchair recliner", "sessel", "canapé fauteuil"},
    {{Sense::kChair}, "chair seat", "stuhl", "chaise siège"},
    {{Sense::kHandAppliance, "Kitchen"},
     "kettle microwave toaster coffee coffeemaker coffeemachine",
     "wasserkocher mikrowelle kaffee kaffeemaschine",
     "bouilloire microonde grillepain cafetière"},
    {{Sense::kHandAppliance, "Lounge"}, "tv television telly", "fernseher", "télé téléviseur"},
    {{Sense::kHandAppliance}, "radio hairdryer", "föhn", "sèchecheveux"},
    {{Sense::kCooker, "Kitchen"},
     "cooker stove oven cooktop hob hotplate",
     "herd backofen kochfeld herdplatte",
     "cuisinière four gazinière plaquedecuisson"},
    {{Sense::kWhiteGoods, "Kitchen"},
     "fridge refrigerator freezer dishwasher",
     "kühlschrank gefrierschrank gefriertruhe geschirrspüler spülmaschine",
     "frigo réfrigérateur congélateur lavevaisselle"},
    {{Sense::kWhiteGoods, "Utility Room"},
     "washingmachine washer dryer",
     "waschmaschine trockner",
     "lavelinge machineàlaver sèchelinge"},
    {{Sense::kAutomatic},
     "heater heating radiator thermostat trv climate boiler furnace hotwater heatpump aircon "
     "airconditioner airconditioning hvac fan extractor ventilation dehumidifier humidifier "
     "purifier pump valve vacuum robot charger towelrail blanket gasfire woodstove",
     "heizung heizkörper heizlüfter heizstrahler therme klima klimaanlage lüfter lüftung "
     "ventilator entfeuchter pumpe ventil saugroboter",
     "chauffage radiateur convecteur chaudière chauffeeau climatisation clim ventilateur vmc "
     "pompe vanne aspirateur"},
    {{Sense::kFuel}, "gas", "", "gaz"},
    {{Sense::kCamera}, "camera cam person", "kamera"},
    {{Sense::kForeign},
     "phone iphone ipad tablet mobile android pixel galaxy watch laptop macbook computer pc rpi "
     "raspberry server nas router printer cpu ups devicetracker tracker car vehicle cat dog pet "
     "catflap litter aquarium plant soil",
     "handy rechner drucker auto katze hund katzenklappe pflanze",
     "téléphone portable ordinateur imprimante voiture chat chien chatière plante"},
    {{Sense::kOutdoors, kGarden},
     "garden outside outdoor exterior external patio yard backyard frontyard courtyard porch "
     "terrace balcony deck decking veranda lawn driveway drive street",
     "garten vorgarten außen draußen terrasse balkon hof einfahrt",
     "jardin extérieur extérieure dehors balcon cour allée perron"},
    {{Sense::kOutbuilding, kGarden},
     "shed gate carport greenhouse barn coop pool mailbox letterbox postbox doorbell bell ding "
     "floodlight",
     "schuppen gartenhaus tor gewächshaus briefkasten klingel",
     "abri cabanon portail portillon serre piscine boîteauxlettres sonnette"},
    {{Sense::kClosed}, "isclosed closed", "geschlossen", "fermé fermée"},

    {{Sense::kRoom, "Bathroom"},
     "bathroom toilet wc loo lavatory restroom washroom showerroom wetroom ensuite",
     "bad badezimmer toilette klo",
     "salledebain sallebain salledeau sdb"},
    {{Sense::kSpot, "Bathroom"}, "bath shower basin cloakroom", "dusche", "douche lavabo"},
    {{Sense::kRoom, "Kitchen"}, "kitchen kitchenette", "küche", "cuisine"},
    {{Sense::kSpot, "Kitchen"},
     "pantry larder cups plates pans groceries cutlery",
     "speisekammer",
     "cellier"},
    {{Sense::kRoom, "Bedroom"},
     "bedroom masterbedroom mainbedroom",
     "schlafzimmer",
     "chambre chambreàcoucher"},
    {{Sense::kSpot, "Bedroom"}, "bedside nightstand", "nachttisch", "chevet"},
    {{Sense::kRoom, "Lounge"},
     "lounge living livingroom sittingroom frontroom familyroom",
     "wohnzimmer stube",
     "salon séjour"},
    {{Sense::kRoom, "Dining Room"}, "dining diningroom", "esszimmer", "salleàmanger"},
    {{Sense::kRoom, "Study"}, "study office workarea computerroom", "arbeitszimmer büro", "bureau"},
    {{Sense::kSpot, "Study"}, "desk", "schreibtisch"},
    {{Sense::kRoom, kEntrance}, "entrance entry entryway", "eingang", "entrée"},
    {{Sense::kSpot, kEntrance}, "foyer vestibule lobby mudroom", "windfang"},
    {{Sense::kRoom, "Utility Room"},
     "utility utilityroom laundry laundryroom boilerroom",
     "waschküche hauswirtschaftsraum",
     "buanderie"},
    {{Sense::kRoom, "Conservatory"}, "conservatory sunroom sunlounge gardenroom", "wintergarten"},
    {{Sense::kRoom, "Guest Room"}, "guestroom spareroom", "gästezimmer", "chambredami"},
    {{Sense::kRoom, "Snug"}, "snug"},
    {{Sense::kRoom, "Den"}, "den"},
    {{Sense::kRoom, "Attic"}, "attic loft", "dachboden", "grenier"},
    {{Sense::kRoom, "Garage"}, "garage"},
    {{Sense::kRoom, "Basement"}, "basement cellar", "keller", "cave soussol"},
    {{Sense::kRoom, kHallway}, "hallway hall corridor", "flur diele korridor gang", "couloir"},
    {{Sense::kSpot, kHallway},
     "landing stairs staircase stairway passage",
     "treppe treppenhaus",
     "escalier palier"},

    {{Sense::kDevice},
     "sensor binary detector detected detection device node zone ias iaszone channel status state "
     "alarm homesecurity unknown none null ignore",
     "melder gerät erkannt",
     "capteur détecteur détection alarme"},
    {{Sense::kFiller},
     "room area left right upper lower top bottom upstairs downstairs ground first second floor "
     "main master guest spare small big front back rear north south east west ceiling wall corner "
     "sink table the and new old open multi smart",
     "zimmer raum links rechts oben unten gäste klein groß decke neu alt",
     "salle pièce gauche droite haut bas étage petit petite grand grande des"},
};

}  // namespace hearth
