package io.quorate.membership;

import io.quorate.FaultModel;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One numbered configuration of the cluster: its members, fault model and vote weights. A view decides the instances
 * from its first one up to the batch that starts the next view. Votes name their view, and count in no other.
 *
 * @param firstInstance the first instance that this view decides
 * @param fixedF the f that an administrator has set; null while f is the largest that n allows
 * @param serviceVersion the version of the service by which its instances are executed
 * @param members the replicas that vote, in ascending order of id
 * @param learners the replicas that follow without voting and do not count in n, in ascending order of id
 * @param heavy the ids of the 2f members whose votes weigh more, ascending; empty if all are equal
 */
public record View(
        long number,
        long firstInstance,
        int firstLeader,
        FaultModel model,
        @Nullable Integer fixedF,
        int serviceVersion,
        List<Member> members,
        List<Member> learners,
        List<Integer> heavy)
        implements Encodable {
    /** The most replicas in a view, including learners. */
    public static final int MAX_MEMBERS = 256;

    public View {
        members = sorted(members);
        learners = sorted(learners);
        heavy = heavy.stream().sorted().toList();
    }

    private static List<Member> sorted(List<Member> any) {
        return any.stream().sorted(Comparator.comparingInt(Member::id)).toList();
    }

    /** A cluster's first view, which tolerates as many faults as it can and is led by its lowest id. */
    public static View first(FaultModel model, List<Member> members) {
        return new View(0, 1, sorted(members).get(0).id(), model, null, 1, members, List.of(), List.of());
    }

    /** The next view with the same members, in which no earlier vote counts. */
    public View renewed(long lastInstance, int leader) {
        return new View(number + 1, lastInstance + 1, leader, model, fixedF, serviceVersion, members, learners, heavy);
    }

    public View with(List<Member> newMembers, List<Member> newLearners) {
        return weighedAsBefore(new View(
                number, firstInstance, firstLeader, model, fixedF, serviceVersion, newMembers, newLearners, List.of()));
    }

    public View withF(@Nullable Integer f) {
        return weighedAsBefore(
                new View(number, firstInstance, firstLeader, model, f, serviceVersion, members, learners, List.of()));
    }

    public View withHeavy(List<Integer> ids) {
        return new View(number, firstInstance, firstLeader, model, fixedF, serviceVersion, members, learners, ids);
    }

    /** Keeps the weights only if the members and f are unchanged, since they were chosen for exactly those. */
    private View weighedAsBefore(View changed) {
        return changed.f() == f() && changed.ids().equals(ids()) ? changed.withHeavy(heavy) : changed;
    }

    /** Explains why the weights would not give safe quorums, or returns null if they would. */
    @Nullable
    String flawOfWeights() {
        if (heavy.isEmpty()) {
            return null;
        }
        if (model != FaultModel.BYZANTINE || f() < 1) {
            return "Weights need the Byzantine model and f >= 1.";
        }
        return heavy.size() == 2 * f()
                        && heavy.equals(ids().stream().filter(heavy::contains).toList())
                ? null
                : "The heavy replicas must be 2f = " + 2 * f() + " different members of " + ids() + ", not " + heavy
                        + ".";
    }

    public View withServiceVersion(int version) {
        return new View(number, firstInstance, firstLeader, model, fixedF, version, members, learners, heavy);
    }

    /** This view with a learner made a member. */
    public View promoting(Member learner) {
        return with(Stream.concat(members.stream(), Stream.of(learner)).toList(), without(learners, learner.id()));
    }

    static List<Member> without(List<Member> some, int id) {
        return some.stream().filter(member -> member.id() != id).toList();
    }

    public int f() {
        return fixedF == null ? Quorum.mostFaults(model, members.size()) : fixedF;
    }

    public Quorum quorum() {
        return new Quorum(model, members.size(), f(), heavy);
    }

    /** The ids of the voting members, ascending. */
    public List<Integer> ids() {
        Integer[] ids = new Integer[members.size()];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = members.get(i).id();
        }
        return List.of(ids);
    }

    /** Members and learners, in ascending order of id. */
    public List<Member> everyone() {
        return learners.isEmpty()
                ? members
                : sorted(Stream.concat(members.stream(), learners.stream()).toList());
    }

    /** The member's index in {@link #members}, or -1. */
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

    /** The member or learner with this id. */
    public @Nullable Member listed(int id) {
        Member member = member(id);
        return member != null
                ? member
                : learners.stream().filter(one -> one.id() == id).findAny().orElse(null);
    }

    /**
     * Whether a member or learner has this id and these keys. The id alone is not enough, since a replacement takes it
     * over.
     */
    public boolean lists(Member holder) {
        Member listed = listed(holder.id());
        return listed != null && listed.hasKeysOf(holder);
    }

    public int leader(long regency) {
        return members.get((int) ((indexOf(firstLeader) + regency) % members.size()))
                .id();
    }

    public static View decode(ByteReader reader) throws MalformedException {
        View view = new View(
                reader.getNatural(),
                reader.getNatural(),
                reader.getInt(),
                reader.getEnum(List.of(FaultModel.values())),
                reader.getOptional(f -> f.getCount(MAX_MEMBERS)),
                reader.getCount(Integer.MAX_VALUE),
                ascending(reader),
                ascending(reader),
                decodeIds(reader));
        List<Member> all = view.everyone();
        ByteReader.require(all.stream().map(Member::id).distinct().count() == all.size(), "a view lists an id twice");
        ByteReader.require(all.size() <= MAX_MEMBERS, "a view lists too many replicas");
        ByteReader.require(view.member(view.firstLeader) != null, "a view's leader is no member");
        ByteReader.require(view.f() <= Quorum.mostFaults(view.model, view.members.size()), "a view's f is too large");
        ByteReader.require(view.flawOfWeights() == null, "a view's weights are not valid");
        return view;
    }

    static List<Integer> decodeIds(ByteReader reader) throws MalformedException {
        List<Integer> ids = reader.getList(MAX_MEMBERS, ByteReader::getInt);
        ByteReader.require(ids.equals(ids.stream().sorted().toList()), "the heavy ids do not ascend");
        return ids;
    }

    static void encodeIds(ByteWriter writer, List<Integer> ids) {
        writer.putInt(ids.size());
        ids.forEach(writer::putInt);
    }

    private static List<Member> ascending(ByteReader reader) throws MalformedException {
        List<Member> some = reader.getList(MAX_MEMBERS, Member::decode);
        ByteReader.require(some.equals(sorted(some)), "a view's ids do not ascend");
        return some;
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(number).putLong(firstInstance).putInt(firstLeader).putEnum(model);
        writer.putOptional(fixedF == null ? null : f -> f.putInt(f()));
        writer.putInt(serviceVersion).putList(members).putList(learners);
        encodeIds(writer, heavy);
    }
}
