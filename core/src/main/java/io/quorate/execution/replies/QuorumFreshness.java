package io.quorate.execution.replies;

import io.quorate.host.ReplicaClock;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether a quorum has recently confirmed that this replica's state is up to date. A replica may serve clients
 * only while its state is known to hold everything that was decided up to {@link #WINDOW_MILLIS} ago. Otherwise a
 * replica that is cut off would keep serving a client whom an administrator has revoked.
 *
 * <p>Members answer pings with the last instance that they have locked or decided. Suppose that a quorum has answered
 * pings sent at time t or later, and that none named an instance above the executed one. A decision takes a quorum's
 * locks, and two quorums share a correct member, so the next instance was not decided at t. A faulty member that names
 * too low an instance cannot hide that correct one, and one that names too high an instance is merely not counted. Time
 * counts from the ping and not from its answer, so delaying an answer gains nothing.
 */
public final class QuorumFreshness {
    public static final long WINDOW_MILLIS = 10_000;

    /** Of two answers that are closer together than this, only the first is kept. That bounds the memory for them. */
    private static final long SPACING_MILLIS = 100;

    private record Answer(long askedMillis, long reached) {}

    /**
     * A member's recent answers, newest first. Pings before {@code sinceMillis} went to an earlier holder of its id.
     */
    private record MemberAnswers(Member member, long sinceMillis, List<Answer> answers) {}

    private record Executed(View view, long instance) {}

    private record Confirmation(int member, long askedMillis) {}

    private final ReplicaClock clock;
    private final Map<Integer, MemberAnswers> witnesses = new ConcurrentSkipListMap<>();
    private final AtomicLong untilMillis = new AtomicLong(Long.MIN_VALUE);
    private volatile @Nullable Executed executed;

    public QuorumFreshness(ReplicaClock clock) {
        this.clock = clock;
    }

    /**
     * Records that a voting member, which may be this replica, had not got past instance {@code reached} when it was
     * pinged at this time. The ordering thread calls this.
     */
    public void onAnswer(Member member, long askedMillis, long reached) {
        long now = clock.monotonicMillis();
        MemberAnswers known = witnesses.get(member.id());
        if (known == null || !known.member().hasKeysOf(member)) {
            known = new MemberAnswers(member, known == null ? Long.MIN_VALUE : now, List.of());
            witnesses.put(member.id(), known);
        }
        if (askedMillis < known.sinceMillis()
                || (!known.answers().isEmpty()
                        && askedMillis < known.answers().get(0).askedMillis() + SPACING_MILLIS)) {
            return;
        }
        List<Answer> answers = new ArrayList<>(List.of(new Answer(askedMillis, reached)));
        for (Answer answer : known.answers()) {
            if (answer.askedMillis() > now - WINDOW_MILLIS) {
                answers.add(answer);
            }
        }
        witnesses.put(member.id(), new MemberAnswers(member, known.sinceMillis(), answers));
        witnesses.values().removeIf(old -> hasLeft(old, now));
        extend();
    }

    /**
     * Records that the state stands at this decided instance, and that this view decides the next. The execution thread
     * calls this.
     */
    public void onExecuted(View view, long instance) {
        Executed before = executed;
        if (before == null || before.instance() != instance) {
            executed = new Executed(view, instance);
        }
    }

    /** Whether clients may be served now. Any thread may call this. */
    public boolean isConfirmed() {
        long now = clock.monotonicMillis();
        return now < untilMillis.get() || now < extend();
    }

    /** The monotonic time at which the present confirmation ends. Any thread may call this. */
    public long untilMillis() {
        return extend();
    }

    private long extend() {
        Executed state = executed;
        if (state == null) {
            return untilMillis.get();
        }
        List<Confirmation> confirmations = new ArrayList<>();
        for (Member member : state.view().members()) {
            MemberAnswers witness = witnesses.get(member.id());
            if (witness != null && witness.member().hasKeysOf(member)) {
                for (Answer answer : witness.answers()) {
                    if (answer.reached() <= state.instance()) {
                        confirmations.add(new Confirmation(member.id(), answer.askedMillis()));
                        break;
                    }
                }
            }
        }
        confirmations.sort(Comparator.comparingLong(Confirmation::askedMillis).reversed());
        List<Integer> counted = new ArrayList<>();
        for (Confirmation confirmation : confirmations) {
            counted.add(confirmation.member());
            if (state.view().quorum().reachedBy(counted)) {
                return untilMillis.accumulateAndGet(confirmation.askedMillis() + WINDOW_MILLIS, Math::max);
            }
        }
        return untilMillis.get();
    }

    private static boolean hasLeft(MemberAnswers witness, long nowMillis) {
        long lastMillis = witness.answers().isEmpty()
                ? witness.sinceMillis()
                : witness.answers().get(0).askedMillis();
        return lastMillis < nowMillis - WINDOW_MILLIS;
    }
}
