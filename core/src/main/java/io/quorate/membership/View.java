package io.quorate.membership;

import io.quorate.FaultModel;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A numbered membership.
 *
 * @param firstInstance the first instance that this view decides
 * @param members in ascending order of id
 */
public record View(long number, long firstInstance, FaultModel model, int f, int firstLeader, List<Member> members)
        implements Encodable {
    public static final int MAX_MEMBERS = 256;

    public View {
        members = List.copyOf(members);
    }

    /** A cluster's first view, which tolerates as many faults as it can and is led by its lowest id. */
    public static View first(FaultModel model, List<Member> members) {
        List<Member> sorted =
                members.stream().sorted(Comparator.comparingInt(Member::id)).toList();
        return new View(
                0,
                1,
                model,
                Quorum.mostFaults(model, sorted.size()),
                sorted.get(0).id(),
                sorted);
    }

    /** The next view with the same members, in which no earlier vote counts. */
    public View renewed(long lastInstance, int leader) {
        return new View(number + 1, lastInstance + 1, model, f, leader, members);
    }

    public Quorum quorum() {
        return new Quorum(model, members.size(), f);
    }

    public List<Integer> ids() {
        return members.stream().map(Member::id).toList();
    }

    /** The member's place in {@link #members}, or -1. */
    public int indexOf(int id) {
        for (int i = 0; i < members.size(); i++) {
            if (members.get(i).id() == id) {
                return i;
            }
        }
        return -1;
    }

    public @Nullable Member member(int id) {
        int index = indexOf(id);
        return index < 0 ? null : members.get(index);
    }

    public int leader(long regency) {
        return members.get((int) ((indexOf(firstLeader) + regency) % members.size()))
                .id();
    }

    public static View decode(Source source) throws MalformedException {
        View view = new View(
                source.getNatural(),
                source.getNatural(),
                source.getEnum(List.of(FaultModel.values())),
                source.getCount(MAX_MEMBERS),
                source.getInt(),
                source.getList(MAX_MEMBERS, Member::decode));
        List<Integer> ids = view.ids();
        Source.require(ids.equals(List.copyOf(new TreeSet<>(ids))), "a view's ids do not ascend");
        Source.require(ids.contains(view.firstLeader), "a view's leader is no member");
        Source.require(view.f <= Quorum.mostFaults(view.model, ids.size()), "a view's f is too large");
        return view;
    }

    @Override
    public void encode(Sink sink) {
        sink.putLong(number)
                .putLong(firstInstance)
                .putEnum(model)
                .putInt(f)
                .putInt(firstLeader)
                .putList(members);
    }
}
