package io.quorate.tuples;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.SpaceGrants;
import io.quorate.tuples.wire.SpaceListing;
import io.quorate.tuples.wire.TupleEncoding;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleReply;
import io.quorate.tuples.wire.TupleRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes, lists and deletes the spaces of a cluster, of which there may be 1,024, and says who may use them. Thread-safe.
 *
 * <p>Calls fail as a {@link Client}'s do, and with a {@link io.quorate.DeniedException} if the caller may not make
 * spaces, does not own the space, or calls a setter without being the administrator. The client or administrator stays
 * the caller's to close.
 */
public final class Spaces {
    /** A space as it was at one moment. Immutable. */
    public static final class Space {
        private final SpaceListing.Item item;

        private Space(SpaceListing.Item item) {
            this.item = item;
        }

        /** Its name. */
        public String name() {
            return item.name();
        }

        /** Its rules. */
        public SpaceRules rules() {
            return new SpaceRules(item.rules());
        }

        /** How many tuples it holds, whoever may read them. */
        public long tuples() {
            return item.tuples();
        }

        /** What they count for: their bytes, 256 more for each tuple, 96 for each field and 128 for each name. */
        public long bytes() {
            return item.bytes();
        }

        /** How many calls wait in it. */
        public int waiters() {
            return item.waiters();
        }
    }

    private final UnaryOperator<byte[]> commands;
    private final UnaryOperator<byte[]> queries;

    /** Acts with a client's rights. */
    public Spaces(Client client) {
        commands = client::invoke;
        queries = client::query;
    }

    /** Acts with every right. Only the administrator owns the default space, and may call the setters. */
    public Spaces(Administrator administrator) {
        commands = administrator::invoke;
        queries = commands;
    }

    /**
     * Makes a space, and returns false if one has this name, whatever its rules.
     *
     * @param name 1 to 64 ASCII letters, digits, dots, underscores or hyphens
     * @throws io.quorate.ServiceException if the rules name a policy or trigger that is not installed
     */
    public boolean create(String name, SpaceRules rules) {
        return order(new TupleRequest.DefineSpace(TupleLimits.name(name), true, rules.rules));
    }

    /**
     * Replaces a space's rules, and returns false if it is missing. Its tuples and waiters stay.
     *
     * @throws io.quorate.ServiceException if the rules name a policy or trigger that is not installed
     */
    public boolean configure(String name, SpaceRules rules) {
        return order(new TupleRequest.DefineSpace(TupleLimits.name(name), false, rules.rules));
    }

    /**
     * Deletes a space with its tuples, and returns false if it is missing. Its waiters fail, and no trigger runs.
     *
     * @throws io.quorate.ServiceException if it is the default space
     */
    public boolean delete(String name) {
        return order(new TupleRequest.DeleteSpace(TupleLimits.name(name)));
    }

    /** Every space that the caller may read, by name. */
    public List<Space> list() {
        return listSpaces().spaces().stream().map(Space::new).toList();
    }

    /** What all spaces together may hold, counted as {@link Space#bytes} counts; 2 GiB at first. */
    public long capacity() {
        return listSpaces().capacityBytes();
    }

    /**
     * Sets the capacity. The replicas' memory budget holds beside it. Below what is held, only inserts fail.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public void setCapacity(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A size cannot be negative, as " + bytes + " is.");
        }
        order(new TupleRequest.SetCapacity(bytes));
    }

    /** Who may make the spaces that their access covers; absent for everyone, as at first. */
    public Optional<List<String>> creators() {
        return listSpaces().creators().listed();
    }

    /** Lets only these identities, at most 64, make spaces; with null, everyone. */
    public void setCreators(@Nullable List<String> identities) {
        order(new TupleRequest.SetCreators(
                identities == null ? AllowList.EVERYONE : AllowList.of(identities.toArray(String[]::new))));
    }

    /** Gives an identity, or {@link SpaceAccess#OTHERS}, exactly this access. Waits that it no longer allows are denied. */
    public void setAccess(String identity, SpaceAccess access) {
        order(new TupleRequest.SetAccess(SpaceGrants.identity(identity), access.grants));
    }

    /** Makes an identity one of the {@link SpaceAccess#OTHERS} again. Resetting those leaves them none, as in a new cluster. */
    public void resetAccess(String identity) {
        order(new TupleRequest.SetAccess(
                SpaceGrants.identity(identity),
                identity.equals(SpaceAccess.OTHERS) ? SpaceAccess.none().grants : null));
    }

    /** The access of each identity that has its own, and of the others, by name. Only the administrator may ask. */
    public Map<String, SpaceAccess> access() {
        Map<String, SpaceAccess> all = new TreeMap<>(Map.of(SpaceAccess.OTHERS, new SpaceAccess(SpaceGrants.ALL)));
        String last = null;
        while (true) {
            List<Map.Entry<String, SpaceGrants>> page = TupleEncoding.decode(
                    commands.apply(new TupleRequest.ListAccess(last).toBytes()),
                    in -> TupleEncoding.getList(in, SpaceGrants.PAGE, "identities", SpaceGrants::readEntry));
            page.forEach(entry -> all.put(entry.getKey(), new SpaceAccess(entry.getValue())));
            if (page.size() < SpaceGrants.PAGE) {
                return all;
            }
            last = page.get(page.size() - 1).getKey();
        }
    }

    private SpaceListing listSpaces() {
        return SpaceListing.decode(queries.apply(new TupleRequest.ListSpaces().toBytes()));
    }

    private boolean order(TupleRequest request) {
        return TupleReply.decode(commands.apply(request.toBytes())).applied();
    }
}
