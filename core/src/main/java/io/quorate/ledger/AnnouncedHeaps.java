package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.limits.HeapShares;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The heap sizes that the replicas have announced, and the size that is agreed from them. Limits on replicated state
 * follow the agreed heap, so that all replicas refuse the same requests. Instances are immutable.
 *
 * <p>The agreed heap is the (f+1)-th smallest of at least 2f+1 members' heaps. Then f+1 are no larger and f+1 no
 * smaller, so whatever f liars say, it lies between two correct members' heaps. In the crash model it is the smallest.
 * While too few members have announced, as after a change of members, it stays as it was.
 */
public final class AnnouncedHeaps implements Encodable {
    static final AnnouncedHeaps NONE = new AnnouncedHeaps(Map.of(), null);

    /** A replica's announcements are at least this far apart in agreed time, so that it cannot fill the log. */
    private static final long INTERVAL_MILLIS = 10_000;

    /** A replica's last announcement, with the instance and agreed time at which it was ordered. */
    public record Announced(int replica, long heapBytes, long instance, long agreedMillis) implements Encodable {
        /** The agreed time that the ledger must have reached before the replica's next announcement. */
        public long nextMillis() {
            return agreedMillis + INTERVAL_MILLIS;
        }

        static Announced decode(ByteReader reader) throws MalformedException {
            return new Announced(reader.getInt(), reader.getNatural(), reader.getNatural(), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putInt(replica).putLong(heapBytes).putLong(instance).putLong(agreedMillis);
        }
    }

    private final Map<Integer, Announced> byReplica;
    private final @Nullable HeapShares agreed;

    private AnnouncedHeaps(Map<Integer, Announced> byReplica, @Nullable HeapShares agreed) {
        this.byReplica = byReplica;
        this.agreed = agreed;
    }

    @Nullable
    HeapShares agreed() {
        return agreed;
    }

    public @Nullable Announced of(int replica) {
        return byReplica.get(replica);
    }

    /**
     * Whether the announcement may be ordered next. It must name the instance of the one that it replaces, so an old
     * one cannot be replayed. Its signature is not checked here.
     */
    boolean admits(HeapAnnouncement announcement, View view, long agreedMillis) {
        Announced last = of(announcement.replica());
        return view.listed(announcement.replica()) != null
                && (last == null
                        ? announcement.replaces() == 0
                        : announcement.replaces() == last.instance && agreedMillis >= last.nextMillis());
    }

    /** The heaps after the announcements among a batch's bundles. */
    AnnouncedHeaps after(List<Bundle> bundles, View view, long instance, long agreedMillis) {
        Map<Integer, Announced> next = null;
        for (Bundle bundle : bundles) {
            if (bundle instanceof HeapAnnouncement said) {
                next = next == null ? new TreeMap<>(byReplica) : next;
                next.put(said.replica(), new Announced(said.replica(), said.heapBytes(), instance, agreedMillis));
            }
        }
        return next == null ? this : agreeing(next, view);
    }

    /**
     * Drops the announcements of replicas that have left. A replica with the same id and new keys may be another
     * machine.
     */
    AnnouncedHeaps inView(View before, View view) {
        Map<Integer, Announced> next = new TreeMap<>(byReplica);
        before.everyone().stream().filter(member -> !view.lists(member)).forEach(member -> next.remove(member.id()));
        return agreeing(next, view);
    }

    private AnnouncedHeaps agreeing(Map<Integer, Announced> next, View view) {
        long[] sizes = next.values().stream()
                .filter(announced -> view.member(announced.replica) != null)
                .mapToLong(Announced::heapBytes)
                .sorted()
                .toArray();
        Quorum quorum = view.quorum();
        boolean enough = sizes.length > quorum.f() + quorum.liars();
        return new AnnouncedHeaps(next, enough ? new HeapShares(sizes[quorum.liars()]) : agreed);
    }

    static AnnouncedHeaps decode(ByteReader reader) throws MalformedException {
        Map<Integer, Announced> byReplica = new TreeMap<>();
        for (Announced announced : reader.getList(2 * View.MAX_MEMBERS, Announced::decode)) {
            byReplica.put(announced.replica, announced);
        }
        return new AnnouncedHeaps(byReplica, reader.getBoolean() ? new HeapShares(reader.getNatural()) : null);
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putList(byReplica.values()).putBoolean(agreed != null);
        if (agreed != null) {
            writer.putLong(agreed.heapBytes());
        }
    }
}
