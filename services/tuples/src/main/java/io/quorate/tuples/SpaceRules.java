package io.quorate.tuples;

import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleLimits;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The settings of a space. Immutable: each method with a parameter returns changed rules.
 *
 * <p>A name is 1 to 64 ASCII letters, digits, dots, underscores or hyphens, and any other throws {@link
 * IllegalArgumentException}. Too many identities throw {@link io.quorate.RefusedException}.
 */
public final class SpaceRules {
    /** Anyone may insert, only its creator may change or delete it, and it has no limit, policy or trigger of its own. */
    public static final SpaceRules OPEN = new SpaceRules(SpaceSettings.OPEN);

    /**
     * The built-in trigger. When {@code replace} changes a tuple's first field from one string to another, as from {@code
     * /a} to {@code /b}, every tuple whose first field starts with {@code /a/} moves too.
     */
    public static final String RENAME = "rename";

    final SpaceSettings rules;

    SpaceRules(SpaceSettings rules) {
        this.rules = rules;
    }

    /** Only these identities, at most 64, may insert. */
    public SpaceRules withInserters(String... identities) {
        return new SpaceRules(new SpaceSettings(
                AllowList.of(identities), rules.owners(), rules.maxBytes(), rules.policy(), rules.triggers()));
    }

    /** Only these identities, at most 64, and the administrator may delete the space or change its rules. */
    public SpaceRules withOwners(String... identities) {
        return new SpaceRules(rules.ownedBy(AllowList.of(identities)));
    }

    /**
     * Inserts are refused once the tuples would take more than this; see {@link Spaces.Space#bytes}.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public SpaceRules withMaxBytes(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A size cannot be negative, as " + bytes + " is.");
        }
        return new SpaceRules(
                new SpaceSettings(rules.inserters(), rules.owners(), bytes, rules.policy(), rules.triggers()));
    }

    /** Every operation needs the consent of the policy that is installed on the replicas under this name. */
    public SpaceRules withPolicy(String name) {
        return new SpaceRules(new SpaceSettings(
                rules.inserters(), rules.owners(), rules.maxBytes(), TupleLimits.name(name), rules.triggers()));
    }

    /** Every change runs these triggers, at most 8, in this order: {@link #RENAME}, or ones installed on the replicas. */
    public SpaceRules withTriggers(String... names) {
        List<String> triggers = Stream.of(names).map(TupleLimits::name).toList();
        return new SpaceRules(
                new SpaceSettings(rules.inserters(), rules.owners(), rules.maxBytes(), rules.policy(), triggers));
    }

    /** Who may insert; absent for everyone. */
    public Optional<List<String>> inserters() {
        return rules.inserters().listed();
    }

    /** Who may delete or change the space; absent if these rules leave that as it is. */
    public Optional<List<String>> owners() {
        return Optional.ofNullable(rules.owners()).flatMap(AllowList::listed);
    }

    /** The space's own limit, if it has one. */
    public OptionalLong maxBytes() {
        return rules.maxBytes() == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(rules.maxBytes());
    }

    /** The policy's name, if there is one. */
    public Optional<String> policy() {
        return Optional.ofNullable(rules.policy());
    }

    /** The triggers' names. */
    public List<String> triggers() {
        return List.copyOf(rules.triggers());
    }
}
