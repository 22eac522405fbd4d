package io.quorate.testkit.simulation.mutants;

import java.util.List;

/** The bugs. If the simulator misses one, it is the simulator that has to change. */
public final class Mutants {
    public static final List<Mutant> ALL = List.of(
            new Mutant(
                    "quorum-one-too-small",
                    "membership/Quorum",
                    "(n + liars()) / 2 + 1",
                    "Math.max(1, (n + liars()) / 2)"),
            new Mutant("quorum-ignores-liars", "membership/Quorum", "(n + liars()) / 2 + 1", "n / 2 + 1"),
            new Mutant(
                    "accept-before-sync",
                    "ordering/consensus/Consensus",
                    "&& journal.isSynced(unsentAccepts.getFirst().ticket())",
                    ""),
            new Mutant(
                    "no-fence",
                    "ordering/consensus/RestartFence",
                    "inView == view && inRegency == regency && instance <= through",
                    "false"),
            new Mutant(
                    "fence-one-too-low",
                    "ordering/consensus/RestartFence",
                    "instance <= through",
                    "instance < through"),
            new Mutant(
                    "stopdata-before-sync", "ordering/leaderchange/LeaderChange", "|| !journal.isRegencySynced()", ""),
            new Mutant("lost-replica-votes", "ordering/consensus/Consensus", "!self.mayVote()", "false"),
            new Mutant(
                    "sync-ignores-lock",
                    "ordering/consensus/RegencyStart",
                    "highest == null ? null : highest.digest()",
                    "null"),
            new Mutant(
                    "sync-reports-unchecked",
                    "ordering/leaderchange/LeaderChange",
                    "voters.add(report.vote().voter()) && isValid(report)",
                    "voters.add(report.vote().voter())"),
            new Mutant(
                    "follower-ignores-sync",
                    "ordering/consensus/Consensus",
                    "judge(start.boundAt(instance))",
                    "judge(null)"),
            new Mutant(
                    "regency-unsigned",
                    "chain/Notary",
                    ".put(clusterId).put(subject)",
                    ".put(clusterId).put(new Subject(subject.kind(), subject.view(), 0, subject.instance(), subject.digest()))"),
            new Mutant(
                    "kind-unsigned",
                    "chain/Notary",
                    ".put(clusterId).put(subject)",
                    ".put(clusterId).put(subject.as(Subject.Kind.WRITE))"),
            new Mutant(
                    "voter-counted-twice",
                    "chain/Notary",
                    "if (!voters.add(vote.voter()) || !isGenuine(view, subject, vote))",
                    "if (!voters.add(voters.size()) || !isGenuine(view, subject, vote))"),
            new Mutant(
                    "fetched-log-unproven",
                    "ledger/Ledger",
                    "&& notary.decides(view(), header, next.certificate())",
                    ""),
            new Mutant(
                    "checkpoint-unvouched", "durability/transfer/Survey", "genesis ? 0 : view.quorum().liars()", "0"),
            new Mutant(
                    "read-does-not-wait",
                    "ordering/consensus/Consensus",
                    "+ (journal.votes().lock() == null ? 0 : 1)",
                    ""),
            new Mutant("read-on-f-plus-one", "client/ReadFlight", "Tally.ofQuorum(", "Tally.ofVouchers("),
            new Mutant(
                    "alike-read-on-f-plus-one",
                    "client/ReadFlight",
                    "group.quorum().reachedBy(uncounted.keySet())",
                    "group.quorum().vouchedBy(uncounted.size())"),
            new Mutant("one-reply-believed", "client/Tally", "quorum.vouchedBy(word.votes)", "word.votes > 0"),
            new Mutant(
                    "one-late-reply-believed",
                    "client/LateReplies",
                    "group.quorum().vouchedBy(agreeing.size())",
                    "true"),
            new Mutant("idle-timer-never-fires", "ordering/Alarm", "timerMillis > ledger.agreedMillis()", "false"),
            new Mutant(
                    "one-expiry-believed",
                    "client/ClientSession",
                    "group.quorum().vouchedBy(saidExpired.size())",
                    "true"),
            new Mutant(
                    "leader-may-forge",
                    "ordering/ProposalRules",
                    "!batch.bundles().stream().allMatch(bundle -> isAuthentic(bundle, ledger))",
                    "false"),
            new Mutant(
                    "bundle-may-repeat",
                    "ledger/BatchRules",
                    "requests.number() != next.getOrDefault(",
                    "requests.number() > next.getOrDefault("),
            new Mutant(
                    "session-of-anyone",
                    "ordering/Reception",
                    "!session.identity().equals(caller.identity())",
                    "false"),
            new Mutant("clock-unchecked", "ordering/ProposalRules", "misdated != null", "false"),
            new Mutant("censorship-unnoticed", "ordering/pending/Pending", "return overdue;", "return false;"),
            new Mutant(
                    "one-stop-deposes",
                    "ordering/leaderchange/LeaderChange",
                    "view.quorum().outnumbersFaults(stops.size())",
                    "true"),
            new Mutant("view-unproven", "chain/ViewChain", "!notary.proves(current, proof)", "false"),
            new Mutant(
                    "anyone-changes-members",
                    "ordering/pending/Authenticator",
                    "host.keys().authority().vouchesFor(Order.ADMINISTRATOR, change.certificate(), message, signature)",
                    "true"),
            new Mutant("invalid-change-ordered", "chain/Change", "&& amendment.objection(current) == null", ""),
            new Mutant("learner-counts", "chain/Notary", "= view.member(vote.voter())", "= view.listed(vote.voter())"),
            Mutant.wide("any-three-of-five", "membership/Quorum", "heavy.isEmpty() ? 1 : f;", "heavyWeight();"),
            Mutant.wide("weight-one-too-low", "membership/Quorum", "(2 * (f + spares()) + 1)", "2 * (f + spares())"),
            Mutant.wide(
                    "proof-by-heads",
                    "chain/Notary",
                    "view.quorum().reachedBy(voters)",
                    "voters.size() >= view.quorum().fewest()"),
            Mutant.wide(
                    "stops-by-heads",
                    "ordering/leaderchange/LeaderChange",
                    "view.quorum().reachedBy(stops.keySet())",
                    "stops.size() >= view.quorum().fewest()"),
            Mutant.wide(
                    "client-by-heads",
                    "client/Tally",
                    "quorum.reachedByWeight(word.weight)",
                    "word.votes >= quorum.fewest()"),
            Mutant.wide(
                    "heavy-vouches-alone",
                    "client/Tally",
                    "quorum.vouchedBy(word.votes)",
                    "quorum.vouchedBy(word.weight)"),
            Mutant.wide(
                    "weights-outlive-n",
                    "membership/View",
                    "&& changed.ids().equals(ids())",
                    "&& changed.ids().containsAll(heavy)"),
            Mutant.wide("invalid-weights-ordered", "membership/Amendment", "next.flawOfWeights()", "null"),
            Mutant.wide(
                    "tentative-before-sync",
                    "ordering/consensus/Consensus",
                    "unsentAccepts.add(new UnsentAccept(lock, ticket));",
                    "unsentAccepts.add(new UnsentAccept(lock, ticket)); accepted = unsentAccepts.getLast().subject();"),
            Mutant.wide(
                    "tentative-of-any-batch",
                    "execution/EarlyExecution",
                    "|| !accepted.digest().equals(early.batch().digest())",
                    ""),
            Mutant.wide("tentative-on-f-plus-one", "client/Flight", "Tally.ofQuorum(", "Tally.ofVouchers("),
            Mutant.wide(
                    "tentative-any-regency",
                    "client/Flight",
                    "reply.content(), reply.accept())",
                    "reply.content(), new io.quorate.chain.Subject(reply.accept().kind(), view.number(), 0, 0, reply.accept().digest()))"),
            new Mutant(
                    "lagging-replica-serves",
                    "execution/QuorumContact",
                    "answer.reached() <= state.instance()",
                    "true"),
            new Mutant(
                    "confirmed-by-anyone",
                    "execution/QuorumContact",
                    "state.view().quorum().reachedBy(counted)",
                    "true"),
            new Mutant("evidence-unproven", "ordering/Evidence", "!claim.isProven(view, notary)", "false"),
            new Mutant(
                    "votes-kept-unbounded",
                    "ordering/consensus/VoteCollector",
                    "|| number > instance + INSTANCES_AHEAD",
                    ""),
            Mutant.attacked(
                    "claims-stop-timers", "ordering/Watch", "Math.min(complainAt, vouchedDecided)", "vouchedDecided"),
            Mutant.attacked(
                    "fetches-never-inlined",
                    "ordering/Inlining",
                    "last != null && isInlining(last, nowMillis)",
                    "false"),
            Mutant.attacked(
                    "answers-to-peers-free", "accounting/PeerAccount", "bytes <= INCLUDED_ANSWER_BYTES", "bytes >= 0"),
            Mutant.attacked(
                    "repeated-results-free",
                    "execution/Responder",
                    "account.onSentAgain(reply(outcome, whole));",
                    "reply(outcome, whole);"),
            Mutant.attacked("snapshots-by-identity", "execution/Machine", "state.ledger.agreedHeap() == null", "true"),
            Mutant.attacked(
                    "execution-time-free",
                    "accounting/IdentityAccount",
                    "(double) Math.max(0, now - runningSinceMillis)",
                    "0"),
            Mutant.attacked(
                    "idlest-loses-results",
                    "execution/Replies",
                    "dropFromLargest(Math.max(poolBytes / 2, poolBytes - runningBytes));",
                    "for (Iterator<Kept> idlest = sessions.values().iterator(); resultBytes > poolBytes; ) shrink(idlest.next(), 0);"),
            Mutant.attacked("votes-outlive-keys", "ordering/consensus/VoteCollector", "forgetAllBut(inView);", ""));

    private Mutants() {}
}
