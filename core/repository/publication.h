// The next state of a repository, worked out in memory. Nothing is written until the switch.
#pragma once

#include "repository/repository.h"
#include "repository/signing.h"

// A file that must be copied into the repository.
struct incoming_file {
    const char *from, *place;
    const char *signer; // the key that it is signed with already, or NULL
};

struct publication {
    struct repository *repository;
    // A copy of the repository's record. New entries go at its end, so an older entry has the same
    // position in both.
    struct record record;
    VECTOR(struct incoming_file) incoming;
    strings added, dropped;        // as in struct record_publication
    const char *action;            // likewise
    const struct signing_key *key; // NULL if nothing is to be signed
    // Without a key, a signed repository takes its index and signature from the lender. The lender
    // may be the repository itself, and must list the very same files.
    struct repository *index_lender;
    strings notes; // what the user should be told, once this is published
};

struct publication publication_begin(struct repository *repository);
// Comes before publication_find_files. With another key than before, the RPMs get a new folder.
void publication_set_key(struct publication *publication, const struct signing_key *key);
// Finds each file that the record lists, and takes lost and damaged ones out of their entry's
// `files`. Unless `thorough`, only the size of a current RPM is checked.
bool publication_find_files(struct publication *publication, bool thorough, struct error *error);
// Puts back the lost files of a current release, from a folder that has the very same RPMs.
// If it has others, this changes nothing and returns false.
bool publication_restore(struct publication *publication, struct record_entry *entry,
                         const char *folder);
// Makes the release current. Its files are in `folder`.
void publication_add(struct publication *publication, struct record_entry entry,
                     const char *folder);
// Makes an entry of the publication's record current, be it a new one or an earlier one.
void publication_make_current(struct publication *publication, struct record_entry *entry);
// Leaves the entry's package without a current release. Its files stay.
void publication_retire(struct publication *publication, struct record_entry *entry);
void publication_drop(struct publication *publication, const char *name); // and deletes its files
// The number of the oldest of the last `count` publications that added or dropped a package. This
// publication is among them, with the number that it will get.
size_t publication_oldest_kept(const struct publication *publication, int count);
// Deletes the superseded copies, and the releases that no publication from the number `oldest` on
// has. Returns those releases.
entry_list publication_prune(struct publication *publication, size_t oldest);
// After the last addition. Takes out what is obsoleted, withdraws what dnf would prefer to a
// current release, and deletes what the last `keep` publications did not have (0 keeps all).
// `published` names the packages of this run, changed or not.
void publication_settle(struct publication *publication, strings published, int keep);
// Warns of each package that is not among `published`, and that keeps a fault which this
// publication fixes in another package. The record's advisories must be up to date.
void publication_note_partial_fixes(struct publication *publication, strings published);
// Whether nodes would see a difference, so that this takes the next number.
bool publication_is_new(const struct publication *publication);
// Reads the files, relations and symbols of the releases that the gate checks, from details/.
bool publication_load_details(struct publication *publication, struct error *error);
