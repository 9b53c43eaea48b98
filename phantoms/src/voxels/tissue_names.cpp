#include "voxels/tissue_names.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "endorange/support/errors.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

/// A tissue, and the keys of structures that are made of it or, having no measurement, are most like it.
using StructureList = std::initializer_list<std::pair<const char*, const char*>>;
using TissuesByKey = std::map<std::string, std::string, std::less<>>;

TissuesByKey tissues_by_key(StructureList lists) {
  TissuesByKey tissues;
  for (const auto& [tissue, keys] : lists) {
    for (const std::string& key : words_of(keys)) tissues[key] = tissue;
  }
  return tissues;
}

const StructureList structure_keys = {
    {"air", "air background externalair airexterior airexternal outsideair freespace vacuum clearlabel"},
    {"internal_air",
     "internalair airinternal insideair gas cavity sinus pharynx nasopharynx oropharynx hypopharynx "
     "nasalcavity "
     "auditorycanal larynxair airesophagus airtrachea esophaguslumen oesophaguslumen trachealumen "
     "bronchilumen "
     "bronchuslumen"},
    {"bile", "gallbladderbile"},
    {"bladder", "urethra urinarybladder urinarybladderwall bladderwall"},
    {"blood",
     "ventricleatrium heartlumen heartatrium heartventricle ventricleheart atrium atrialappendage "
     "inferiorvenacava "
     "superiorvenacava venacava iliacvena brachiocephalictrunk coronaryarteries lungvessels livervessels "
     "venoussinuses arteries veins bloodarterial bloodvenous placenta eyechoroid"},
    {"blood_vessel", "bloodvessels bloodvesselwall penis ureter ureterurethra"},
    {"body_fluid",
     "peritonealcavity urine kidneycyst pleuraleffusion pericardialeffusion amnioticfluid "
     "extracellularfluids bloodplasma bloodserum"},
    {"bone_cancellous", "trabecularbone cancellousbone spongybone spongiosa skullcancellous"},
    {"bone_cortical",
     "bones corticalbone skull skullcortical mandible vertebra vertebrae vertebraebody sacrum rib ribs "
     "sternum hip "
     "pelvis femur humerus scapula clavicula clavicle patella tibia fibula ulna radius carpal metacarpal "
     "tarsal "
     "metatarsal phalangeshand phalangesfeet hyoid zygomaticarch styloidprocess hardpalate"},
    {"bone_marrow", "marrow marrowyellow marrowwhite bonemarrowyellow yellowmarrow bonemarrownotinfiltrated"},
    {"bone_marrow_red", "marrowred redmarrow bonemarrowinfiltrated"},
    {"brain_grey_matter",
     "brain greymatter graymatter braingraymatter hippocampus thalamus caudatenucleus lentiformnucleus"},
    {"brain_white_matter",
     "whitematter commissuraanterior commissuraposterior corpuscallosum internalcapsule"},
    {"breast_fat", "breast"},
    {"cartilage", "meniscus costalcartilages intervertebraldisc intervertebraldiscs nucleuspulposus larynx"},
    {"cerebellum", "pons medullaoblongata brainstem"},
    {"cerebrospinal_fluid", "csf eyeaqueoushumor subarachnoidspace"},
    {"colon", "largeintestine largebowel rectum vagina"},
    {"cornea", "eyecornea"},
    {"dura", "meninges"},
    {"eye_sclera", "sclera"},
    {"fat", "darkfat sat adipose adiposetissue fatnotinfiltrated"},
    {"fat_infiltrated", "fataverageinfiltrated infiltratedfat"},
    {"gland", "hypophysis hypothalamus pinealbody pituitary seminalvesicle"},
    {"heart", "heartmuscle myocardium heartmyocardium heartwall"},
    {"kidney", "kidneycortex kidneymedulla"},
    {"lens_cortex", "lens eyelens eyelenscortex"},
    {"lens_nucleus", "eyelensnucleus"},
    {"lung_inflated",
     "lung lungs lungupperlobe lungmiddlelobe lunglowerlobe superiorlobelung middlelobelung "
     "inferiorlobelung"},
    {"lymph", "lymphnode lymphnodes"},
    {"mucous_membrane", "mucosa"},
    {"muscle",
     "muscles diaphragm pericardium ductusdeferens erectiletissue softtissue softpalate eyeciliarybody "
     "eyeiris "
     "autochthon iliopsoas gluteusmaximus gluteusmedius gluteusminimus quadricepsfemoris sartorius deltoid "
     "trapezius supraspinatus infraspinatus subscapularis coracobrachial pectoralisminor pectoralismajor "
     "serratusanterior teresmajor tricepsbrachii rectusabdominis latissimusdorsi externaloblique "
     "internaloblique "
     "erectorspinae transversospinalis psoasmajor quadratuslumborum thighmedialcompartment "
     "thighposteriorcompartment masseter temporalis sternocleidomastoid"},
    // The contents of stomach and gut have no measurement.
    {"muscle",
     "coloninternal duodenuminternal smallintestineinternal stomachinternal stomachlumen "
     "smallintestinelumen "
     "largeintestinelumen colonlumen stomachcontents smallintestinecontents largeintestinecontents"},
    {"oesophagus", "esophagus"},
    {"retina", "eyeretina"},
    {"skin_dry", "skin dryskin"},
    {"skin_wet", "wetskin"},
    {"small_intestine", "smallbowel jejunum ileum"},
    {"spinal_cord", "medulla midbrain"},
    {"tendon", "heartdct dct connectivetissue looseconnectivetissue fascia itband spectum"},
    {"testis", "testes epididymis"},
    {"thyroid", "thyroidgland"},
    {"tooth", "teeth toothdentine toothenamel"},
    {"trachea", "bronchi bronchus lungtracheabronchia"},
    {"vitreous_humor", "eyevitreoushumor eyevitroushumor vitreoushumour eye eyeball"},
};

const TissuesByKey& known_structures() {
  static const TissuesByKey tissues = tissues_by_key(structure_keys);
  return tissues;
}

/// Last words that settle the matter, as in "iliac artery". An organ's name does not: "liver tumor" and
/// "ventricle of heart" are other things.
const TissuesByKey& known_last_words() {
  static const TissuesByKey tissues = tissues_by_key({{"blood", "artery vein"},
                                                      {"bone_cortical", "bone rib vertebra"},
                                                      {"cartilage", "cartilage"},
                                                      {"fat", "fat"},
                                                      {"gland", "gland"},
                                                      {"muscle", "muscle"},
                                                      {"nerve", "nerve"},
                                                      {"skin_dry", "skin"},
                                                      {"tendon", "tendon ligament"}});
  return tissues;
}

std::vector<std::string> structure_words(std::string_view name) {
  std::string spaced;
  for (unsigned char before = 0; const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && std::islower(before) != 0) spaced += ' ';
    spaced += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
    before = letter;
  }
  std::vector<std::string> words = words_of(spaced);
  std::erase_if(words, [](const std::string& word) {
    return word.size() == 1 || word == "left" || word == "right" || word == "of";
  });
  return words;
}

}  // namespace

std::string structure_key(std::string_view name) {
  std::string key;
  for (const std::string& word : structure_words(name)) key += word;
  return key;
}

OwnTissues::OwnTissues(std::span<const Tissue> tissues) {
  for (const Tissue& tissue : tissues) add(tissue);
}

void OwnTissues::add(const Tissue& tissue) { by_letters_[bare_letters(tissue.name)].push_back(tissue); }

std::span<const Tissue> OwnTissues::spelled_like(std::string_view name) const {
  const auto found = by_letters_.find(bare_letters(name));
  return found == by_letters_.end() ? std::span<const Tissue>() : found->second;
}

Tissue OwnTissues::find(std::string_view name, std::string_view place) const {
  try {
    return find_tissue(name, spelled_like(name), place);
  } catch (const InputError&) {
    // The message offers the nearest name, and a file's thousands would make that slow for each of its
    // faults.
    constexpr std::size_t most_offered = 1000;
    std::vector<Tissue> offered;
    for (auto entry = by_letters_.begin(); entry != by_letters_.end() && offered.size() < most_offered;
         ++entry)
      offered.push_back(entry->second.front());
    return find_tissue(name, offered, place);
  }
}

std::string tissue_of_exact_name(std::string_view name, const OwnTissues& own) {
  static const OwnTissues built_in(built_in_tissues());
  const std::string letters = bare_letters(name);
  if (letters.empty()) return "";
  for (const std::span<const Tissue> found : {own.spelled_like(name), built_in.spelled_like(name)}) {
    if (!found.empty()) return found.front().name;
  }
  return known_structures().contains(letters) ? known_structures().at(letters) : "";
}

std::string tissue_of_structure(std::string_view name, const OwnTissues& own, bool whole_organs) {
  static const TissuesByKey contents =
      tissues_by_key({{"blood", "aorta"}, {"bile", "gallbladder"}, {"body_fluid", "urinarybladder"}});
  const std::string key = structure_key(name);
  if (whole_organs && contents.contains(key)) return contents.at(key);
  for (const std::string_view spelling : {name, std::string_view(key)}) {
    if (std::string tissue = tissue_of_exact_name(spelling, own); !tissue.empty()) return tissue;
  }
  const std::vector<std::string> words = structure_words(name);
  return !words.empty() && known_last_words().contains(words.back()) ? known_last_words().at(words.back())
                                                                     : "";
}

bool names_whole_organs(const LabelTexts& names) {
  return std::ranges::any_of(names, [](const auto& entry) {
    const std::string key = structure_key(entry.second);
    return key == "smallbowel" || key == "inferiorvenacava" || key == "autochthon" ||
           key == "heartmyocardium";
  });
}

}  // namespace endorange
