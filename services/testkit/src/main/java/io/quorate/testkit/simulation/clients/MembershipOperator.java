package io.quorate.testkit.simulation.clients;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.vote.Decision;
import io.quorate.testkit.simulation.cluster.MembershipChangeKind;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.world.SimulatedKeyring;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Changes the members of a simulated cluster as an administrator does. It signs a change, repeats it to the replicas
 * until the view that it names has ended, and then installs and starts any new replica.
 */
public final class MembershipOperator extends RawProtocolClient {
    private static final int REPEAT_MILLIS = 300;

    private final Signer key;
    private @Nullable ReconfigurationBundle unsettled;
    private int machinesDue;

    public MembershipOperator(SimulationContext context) {
        super(context, IdentityKeyUpdate.ADMINISTRATOR);
        key = context.keys
                .client(IdentityKeyUpdate.ADMINISTRATOR, context.views.current())
                .identityKey();
        connect();
    }

    /**
     * Adds a learner or, given a member's id, replaces that member. The new replica starts {@code afterMillis} after
     * the change is decided.
     */
    public void enlist(int id, int afterMillis) {
        SimulatedKeyring.NewMemberKeys recruit = context.keys.newMemberKeys(id);
        submit(new ViewAmendment.Enlist(recruit.member()), ReconfigurationBundle.ANY_LEADER, () -> {
            machinesDue++;
            context.world.schedule().afterMillis(afterMillis, () -> {
                machinesDue--;
                context.install(recruit).start();
            });
        });
    }

    public void remove(int id) {
        amend(new ViewAmendment.Remove(id), ReconfigurationBundle.ANY_LEADER);
    }

    /**
     * Signs and sends a change, whether or not it is valid. If another change ends the view first, this one is not
     * signed again.
     */
    public void amend(ViewAmendment amendment, int leader) {
        submit(amendment, leader, () -> {});
    }

    /** Whether no change can still be decided, and every machine that is due has been started. */
    public boolean isDone() {
        return unsettled == null && machinesDue == 0;
    }

    private void submit(ViewAmendment amendment, int leader, Runnable onDecided) {
        View view = context.views.current();
        Digest clusterId = Objects.requireNonNullElse(
                context.views.clusterId(), context.keys.genesis().id());
        ReconfigurationBundle change = ReconfigurationBundle.of(clusterId, key, view.number(), amendment, leader);
        context.world.trace().note("operator", "signs " + describe(amendment) + " for view " + view.number());
        context.views.onSigned(change);
        if (change.fits(view)) {
            unsettled = change;
            context.budget.promise(amendment.applyTo(view));
        }
        repeat(change, onDecided);
    }

    private void repeat(ReconfigurationBundle change, Runnable onDecided) {
        List<View> views = context.views.all();
        if (views.size() - 1 > change.view()) {
            unsettled = null;
            View next = views.get((int) change.view() + 1);
            Decision last = context.decisions.after(next.firstInstance() - 2).get(0);
            if (last.batch().header().bundles().contains(change.digest())) {
                context.changes.merge(MembershipChangeKind.of(change, views.get((int) change.view())), 1L, Long::sum);
                onDecided.run();
            }
            return;
        }
        for (int id : context.views.current().ids()) {
            if (context.machines.containsKey(id)) {
                context.network.send(address, id, new ClientMessage.Submit(change, -1, false));
            }
        }
        if (change.equals(unsettled)) {
            context.world.schedule().afterMillis(REPEAT_MILLIS, () -> repeat(change, onDecided));
        }
    }

    private static String describe(ViewAmendment amendment) {
        return amendment instanceof ViewAmendment.Enlist enlist
                ? "Enlist[id=" + enlist.member().id() + "]"
                : amendment.toString();
    }

    @Override
    public void onMessage(int peer, long connection, Message message) {}
}
