// hpcbuild.json: every publication of a repository, and every release that it ever had.
#pragma once

#include "model/changelog.h"
#include "repository/details.h"

#define RECORD_NAME "hpcbuild.json"

enum { RECORD_FORMAT = 3 };

struct record_rpm {
    const char *file;
    // Of the header and payload, which signing leaves alone. Format 1 has neither.
    const char *digest;
    long long size;
};

// One release of a source package. An entry outlives its files, so that its number stays taken.
struct record_entry {
    const char *name, *version, *key;
    const char *release; // N.hKEY.DIST
    int number, epoch;
    long long date;     // the time of its files; 0 if that is not known
    long long revision; // the index's, when the release was added
    bool site_named;    // the variant's `package` gave the name
    bool current;
    bool withdrawn;                 // its files are not in the index
    VECTOR(struct record_rpm) rpms; // all that it was published with
    strings files;                  // the names of those that the repository still has
    strings published_subpackages;  // as in struct source_package
    changelog_entries changelog;    // likewise; forgotten once the files are deleted
    strings open_advisories;        // important or critical, even if declared after publishing
    strings spared_from; // the advisories of its version that its patches or features rule out
    const char *details_digest; // of its file in details/; NULL if there is no such file
    // Never NULL, and empty until repository_load_details. Copies of an entry share it.
    struct release_details *details;
};
typedef VECTOR(struct record_entry *) entry_list;

// One change of the repository. Its number is its position, from 1.
struct record_publication {
    long long time_ms;  // milliseconds since 1970; 0 for a publication of format 1
    strings recipes;    // each recipe folder, with its commit
    strings added;      // the releases that became current, as NAME-VERSION-RELEASE
    strings dropped;    // the names that stopped having a current release
    const char *action; // what `sign`, `promote` or `prune` did, in words; NULL for a build
};

// A path that some release has made a folder, or a link to a folder. A node may still have it.
struct record_folder {
    const char *path, *package;
    bool link;
};

// An advisory that a package's recipe declares today. It affects each release that has one of
// `versions`, unless the release is `spared_from` it.
struct package_advisory {
    const char *name, *package, *severity;
    const char *about, *see; // may be NULL
    version_range versions;
    // Set if the source of a promotion had an affected release before this repository began.
    bool shipped_earlier;
};
typedef VECTOR(struct package_advisory) package_advisories;

struct record {
    int format;                           // 0 if there is no record
    const char *variant, *target;         // NULL in format 1
    const char *base;                     // the variant that this one builds on, or NULL
    VECTOR(struct record_entry) packages; // oldest first
    VECTOR(struct record_publication) publications;
    VECTOR(struct record_folder) folders;
    package_advisories advisories; // sorted by name, and then by package
    long long revision;
    const char *index_digest; // of the repomd.xml that goes with this record
    const char *signer;       // the key's fingerprint; NULL if the repository is not signed
    // A change of key puts the RPMs in a new subfolder, so that no file is rewritten under a node.
    const char *rpm_folder;     // NULL if the RPMs lie at the top
    strings superseded_folders; // the earlier ones that still have RPMs; "." is the top
    strings metadata;           // the index's other files in repodata/
};

// A missing file gives an empty record. Errors name the file as `shown`.
bool record_read(struct arena *arena, const char *path, const char *shown, struct record *record,
                 struct error *error);
bool record_write(const struct record *record, const char *path, struct error *error);
// Whether two records with the same releases know the same about advisories.
bool record_has_same_advisories(const struct record *one, const struct record *other);
const struct package_advisory *record_advisory(const struct record *record, const char *package,
                                               const char *name); // or NULL
// Replaces the package's advisories with those that `advisories` has for it. An advisory that stays
// keeps its `shipped_earlier`.
void record_set_advisories(struct arena *arena, struct record *record, const char *package,
                           package_advisories advisories);
long long record_now_ms(void); // the clock of record_publication

struct record_entry *record_current(const struct record *record, const char *name); // or NULL
// The record's entry for a release of another record; NULL if it has none.
struct record_entry *record_counterpart(const struct record *record,
                                        const struct record_entry *release);
entry_list record_current_releases(struct arena *arena, const struct record *record);
// The releases that were current after the publication with this number. 0 gives none.
entry_list record_state_at(struct arena *arena, const struct record *record, size_t number);
// The releases whose details the gate needs: the current ones, and for each RPM name that is no
// longer current, the last release that had it and the last such release in the index.
entry_list record_entries_for_gate(struct arena *arena, const struct record *record);
// Whether `later` has all the publications of `earlier`, and so can take its place.
bool record_continues(struct arena *arena, const struct record *later,
                      const struct record *earlier);
strings record_files(struct arena *arena, const struct record *record); // in the index; sorted
// Every RPM and details file that the repository keeps.
strings record_kept_files(struct arena *arena, const struct record *record);
// The places that the superseded folders may have an RPM at.
strings record_superseded_files(struct arena *arena, const struct record *record);
// Where an RPM lies below the RPMs' folder: source and debuginfo RPMs have folders of their own.
const char *record_place(struct arena *arena, const char *file);
// Where an RPM lies in the repository.
const char *record_rpm_place(struct arena *arena, const struct record *record, const char *file);

const char *entry_id(struct arena *arena, const struct record_entry *entry); // NAME-VERSION-RELEASE
const char *entry_details_place(struct arena *arena, const struct record_entry *entry);
// The names of its binary RPMs, without the debuginfo package.
strings entry_rpm_names(struct arena *arena, const struct record_entry *entry);
// Whether the two are one release. An RPM whose digest either does not know counts as equal.
bool entry_has_same_rpms(const struct record_entry *one, const struct record_entry *other);
bool entry_is_affected(const struct record_entry *entry, const struct package_advisory *advisory);
// Orders two releases of one package as rpm does.
int entry_compare(const struct record_entry *left, const struct record_entry *right);
