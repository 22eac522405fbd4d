package io.quorate.membership;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change that an administrator may make to a view. The administrator's client and the replicas check it with the same
 * {@link #objection}, so a mistake is explained before it is sent, and an invalid view is never ordered.
 */
public sealed interface ViewAmendment extends Encodable {
    /** Returns the changed view, still under its old number. It equals the old view if there is nothing to change. */
    View applyTo(View view);

    default boolean changesMembers() {
        return this instanceof Enlist || this instanceof Remove;
    }

    /** Explains why this change may not be made to the view, or returns null if it may. */
    default @Nullable String objection(View view) {
        View next = applyTo(view);
        List<Member> all = next.everyone();
        int n = next.members().size();
        if (n == 0) {
            return "The last voting member cannot be removed.";
        }
        if (all.size() > View.MAX_MEMBERS) {
            return "A cluster has at most " + View.MAX_MEMBERS + " replicas.";
        }
        if (next.f() > Quorum.mostFaults(next.model(), n)) {
            int factor = next.quorum().byzantine() ? 3 : 2;
            return "With f = " + next.f() + " it takes n >= " + factor + "f+1 = " + (factor * next.f() + 1)
                    + " voting members, and there would be " + n + ".";
        }
        if (next.serviceVersion() < view.serviceVersion()) {
            return "The service's version is " + view.serviceVersion() + ", and never goes back.";
        }
        for (Member one : all) {
            for (Member other : all) {
                if (one.id() < other.id() && (one.hasAddressOf(other) || one.sharesKeyWith(other))) {
                    return "Replicas " + one.id() + " and " + other.id() + " would have the same "
                            + (one.hasAddressOf(other) ? "address." : "key.");
                }
            }
        }
        return next.flawOfWeights();
    }

    /**
     * Adds a replica, or gives an id new keys and a new address. A voting member stays one, so that n and f do not drop
     * while it is replaced. A new id joins as a learner.
     */
    record Enlist(Member member) implements ViewAmendment {
        @Override
        public View applyTo(View view) {
            return view.member(member.id()) != null
                    ? view.with(including(view.members()), view.learners())
                    : view.with(view.members(), including(view.learners()));
        }

        private List<Member> including(List<Member> others) {
            return Stream.concat(View.without(others, member.id()).stream(), Stream.of(member))
                    .toList();
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putByte(0).put(member);
        }
    }

    /** Takes a member or learner out. */
    record Remove(int id) implements ViewAmendment {
        @Override
        public View applyTo(View view) {
            return view.with(View.without(view.members(), id), View.without(view.learners(), id));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putByte(1).putInt(id);
        }
    }

    /** Sets f to a fixed value. With null, f is again the largest that n allows. */
    record SetF(@Nullable Integer f) implements ViewAmendment {
        @Override
        public View applyTo(View view) {
            return view.withF(f);
        }

        @Override
        public void encode(ByteWriter writer) {
            Integer fixed = f;
            writer.putByte(2).putOptional(fixed == null ? null : value -> value.putInt(fixed));
        }
    }

    /** Raises the service's version. */
    record Upgrade(int version) implements ViewAmendment {
        @Override
        public View applyTo(View view) {
            return view.withServiceVersion(version);
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putByte(3).putInt(version);
        }
    }

    /** Changes nothing. It is used to start a new view with another leader. */
    record None() implements ViewAmendment {
        @Override
        public View applyTo(View view) {
            return view;
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putByte(4);
        }
    }

    /**
     * Applies another change, and then gives these members the heavier votes. With an empty list, all votes are equal.
     */
    record Weigh(ViewAmendment first, List<Integer> heavy) implements ViewAmendment {
        private static final int KIND = 5;

        public Weigh {
            heavy = heavy.stream().sorted().toList();
        }

        @Override
        public View applyTo(View view) {
            return first.applyTo(view).withHeavy(heavy);
        }

        @Override
        public boolean changesMembers() {
            return first.changesMembers();
        }

        @Override
        public void encode(ByteWriter writer) {
            View.encodeIds(writer.putByte(KIND).put(first), heavy);
        }
    }

    static ViewAmendment decode(ByteReader reader) throws MalformedException {
        int kind = reader.getByte();
        return kind == Weigh.KIND
                ? new Weigh(decode(reader.getByte(), reader), View.decodeIds(reader))
                : decode(kind, reader);
    }

    private static ViewAmendment decode(int kind, ByteReader reader) throws MalformedException {
        return switch (kind) {
            case 0 -> new Enlist(Member.decode(reader));
            case 1 -> new Remove(reader.getInt());
            case 2 -> new SetF(reader.getOptional(f -> f.getCount(View.MAX_MEMBERS)));
            case 3 -> new Upgrade(reader.getCount(Integer.MAX_VALUE));
            case 4 -> new None();
            default -> throw new MalformedException("an amendment's kind is unknown");
        };
    }
}
