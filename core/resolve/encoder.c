#include "resolve/encoder.h"

#include "resolve/domain.h"

void allow(struct encoder *encoder, struct literal literal)
{
    PUSH(encoder->arena, encoder->clause, literal);
}

void end_clause(struct encoder *encoder)
{
    clause_add(encoder->arena, &encoder->clause);
    encoder->clause.count = 0;
}

void add_either(struct encoder *encoder, struct literal first, struct literal second)
{
    allow(encoder, first);
    allow(encoder, second);
    end_clause(encoder);
}

struct literal add_constraint(struct encoder *encoder, struct constraint constraint)
{
    constraint.literal = literal_flag(variable_new(encoder->arena, 2), true);
    PUSH(encoder->arena, encoder->problem->constraints,
         constraint_new(encoder->problem, constraint));
    return literal_flag(constraint.literal.variable, false);
}

struct literal absent(struct encoder *encoder, const struct package_state *package)
{
    return literal_is(encoder->arena, package->variable, ABSENT);
}

struct literal feature_is(const struct package_state *package, const char *name, bool on)
{
    return literal_flag(package_feature(package, name)->variable, on);
}

void require(struct encoder *encoder, struct literal dropped, struct literal unless,
             const struct package_state *package, const struct spec *spec)
{
    allow(encoder, dropped);
    add_either(encoder, package_within(encoder->arena, package, spec->range), unless);
    FOR_EACH (setting, spec->features) {
        allow(encoder, dropped);
        add_either(encoder, feature_is(package, setting->name, setting->on), unless);
    }
}

void allow_mismatch(struct encoder *encoder, const struct package_state *package,
                    const struct spec *spec)
{
    FOR_EACH (setting, spec->features)
        allow(encoder, feature_is(package, setting->name, !setting->on));
    allow(encoder,
          literal_not(encoder->arena, package_within(encoder->arena, package, spec->range)));
}
