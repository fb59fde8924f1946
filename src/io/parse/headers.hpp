// The headers that tools and people give their columns, as `header_key` spells them. In each list
// the surest comes first. To read another tool's table, add its words here.
#pragma once

#include <array>
#include <string_view>

namespace detmetrics::io::headers {

/// Words with a space between each two.
using List = std::string_view;

inline constexpr List image =
    "beginpath beginfile imagepath filepath relativepath image imagename imagefile filename file "
    "images img imgpath imgname imgfile infile audiofile audiopath soundfiles soundfile recording "
    "recordingid wav audio path imageid imgid picture photo input";
inline constexpr List image_if_no_other = "name frame";
inline constexpr List label =
    "label labelname speciesebirdcode species annotation class classname category categoryname "
    "labels speciescode commonname eventlabel speciesname scientificname sciname latinname "
    "vernacularname ebirdcode taxon manualid autoid top1match prediction cls classid categoryid "
    "labelid speciesid name";
/// What may stand before a word for the class, as in "predicted_label".
inline constexpr List label_prefixes = "predicted pred true gt detected detection det object top";
inline constexpr List score = "score confidence conf scores probability prob top1dist";
/// Parts of other headers of scores, such as "det_conf".
inline constexpr List score_parts = "score conf prob konfidenz wahrsch likelihood certainty logit";
inline constexpr List not_score_parts = "thresh minconf confirm config problem";

/// These are lists of pairs: an x and its y, or a width and its height.
inline constexpr List near_corner =
    "xmin ymin minx miny x0 y0 x1 y1 left top xtl ytl bboxx1 bboxy1 bboxxmin bboxymin bboxleft "
    "bboxtop bboxx bboxy x y";
inline constexpr List far_corner =
    "xmax ymax maxx maxy x2 y2 x1 y1 right bottom xbr ybr bboxx2 bboxy2 bboxxmax bboxymax "
    "bboxright bboxbottom";
inline constexpr List centre =
    "cx cy xc yc xcenter ycenter xcentre ycentre centerx centery centrex centrey";
inline constexpr List box_size =
    "bboxwidth bboxheight boxwidth boxheight bboxw bboxh w h width height";
inline constexpr List point = "x y pointx pointy";
inline constexpr List image_size =
    "imagewidth imageheight imgwidth imgheight filewidth fileheight width height";
inline constexpr List wkt = "geometry wkt geom";

inline constexpr List start =
    "begintime starttime start onset onsettime eventonset timestart begin tstart tmin mint timemin "
    "startoffset eventstart segmentstart windowstart";
inline constexpr List end =
    "endtime end offset offsettime eventoffset timeend stop stoptime tend tmax maxt timemax "
    "endoffset eventend segmentend windowend finish";
inline constexpr List start_beside_length = "offset time";
inline constexpr List length = "duration deltatime length dur";
inline constexpr List file_offset = "fileoffset";
inline constexpr List low =
    "lowfreq freqlow lowfrequency low minfreq freqmin minfrequency frequencymin fmin minf flow "
    "lowf "
    "bottomfreq lowerfreq";
inline constexpr List high =
    "highfreq freqhigh highfrequency high maxfreq freqmax maxfrequency frequencymax fmax maxf "
    "fhigh "
    "highf topfreq upperfreq";

/// What tables hold beside a class and a score.
inline constexpr List asides =
    "id index unnamed:0 annotationid objectid detectionid trackid track frame count area channel "
    "view selection selec site plot location camera station sequence seqid folder indir date time "
    "datetime timestamp hour lat lon latitude longitude week overlap sensitivity model source "
    "split observer annotator pose truncated occluded difficult "
    "iscrowd ignore rotation angle filename datatype geometry width height";

/// A unit at the end of a header, and how many seconds, Hz or pixels it is.
struct Unit {
    List names;
    double scale;
    std::array<List, 5> of;
};

inline constexpr std::array times{start, end, start_beside_length, length, file_offset};
inline constexpr auto units = std::to_array<Unit>({
    {"s sec secs second seconds ins inseconds", 1, times},
    {"ms msec millis milliseconds inms", 1e-3, times},
    {"min mins minutes", 60, times},
    {"hz inhz", 1, {low, high}},
    {"khz inkhz", 1e3, {low, high}},
    {"px pixels", 1, {near_corner, far_corner, centre, box_size, image_size}},
});

/// A tool's table of sounds. It is the first whose headers are all there.
struct Dialect {
    std::string_view format;
    List telling;
    /// Its frequencies are only the band that was analysed, so they say nothing of the sound.
    bool whole_band = false;
};

inline constexpr auto sound_dialects = std::to_array<Dialect>({
    {"hawkears", "commonname ebirdcode species confidence", true},
    {"hawkears", "recording name starttime score"},
    {"birdnet", "commonname confidence", true},
    {"birdnet", "infile top1match", true},
    {"birdnet", "input speciesname confidence"},
    {"raven", "begintime"},
    {"dcase", "onset"},
    {"soundscape", ""},
});

}  // namespace detmetrics::io::headers
