//! What a heading says that its section is, in the common languages.

use super::label::Label;
use crate::plan::SectionKind;
use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// One of the standard sections, other than the steps.
    Standard(SectionKind),
    /// Known, and not where steps are: notes, references, a log.
    Aside,
    /// Holds work, but seldom the main part: preparation, follow-up, a design, a log of progress.
    Beside,
    Steps,
    /// Often holds the steps, unless something else does.
    MaybeSteps,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Name {
    pub role: Role,
    /// The heading is this name, and does not merely hold it.
    pub is_exact: bool,
}

/// A role, the names that count only as a whole heading, and those that count anywhere in a short one.
/// Where a heading holds several, the role that comes first here wins: "Rollback steps" is the rollback.
const VOCABULARY: [(Role, &str, &str); 14] = [
    (
        Role::Standard(SectionKind::Rollback),
        "recovery|recovery plan|idempotence|undo|revert|reverting|restore|fallback|contingency|downgrade|\
         wiederherstellung|recuperación|recuperação|récupération|ripristino|herstel|恢复|復旧|복구",
        "rollback|rollbacks|roll back|rolling back|backout|back out|fallback plan|contingency plan|revert plan|undoing|\
         how to undo|how to revert|rückfall|rückfallplan|rückgängig|zurückrollen|rücknahme|retour arrière|retour en arrière|\
         plan de repli|reversión|marcha atrás|vuelta atrás|reversão|annullamento|terugdraaien|wycofanie|откат|отката|\
         回滚|回滾|回退|ロールバック|切り戻し|롤백",
    ),
    (
        Role::Standard(SectionKind::DoneCondition),
        "done|expected outcome|expected outcomes|expected result|expected results|dod|ergebnis|resultado esperado|\
         résultat attendu|预期结果",
        "done condition|done conditions|done when|done criteria|definition of done|success criteria|exit criteria|\
         completion criteria|success metrics|erfolgskriterien|abschlusskriterien|fertig wenn|critères de réussite|\
         critères de succès|criterios de éxito|definición de hecho|critérios de sucesso|definição de pronto|\
         criteri di successo|критерии готовности|критерии успеха|完成标准|完成条件|成功标准|完了条件|成功基準|완료 조건|성공 기준",
    ),
    (
        Role::Standard(SectionKind::Risks),
        "pitfalls|gotchas|caveats|concerns|hazards",
        "risk|risks|mitigation|mitigations|risiko|risiken|risque|risques|riesgo|riesgos|risco|riscos|rischi|risico s|\
         ryzyka|риски|рисков|风险|風險|リスク|위험|리스크",
    ),
    (
        Role::Standard(SectionKind::ApprovalPoints),
        "approval|approvals|sign off|signoff|sign offs|approvers|gates|freigaben|freigabe|genehmigungen|approbations|\
         aprobaciones|aprovações|approvazioni|goedkeuringen|согласования|审批|承認|승인",
        "approval points|approval gates|approvals required|freigabepunkte|points d approbation|puntos de aprobación|\
         pontos de aprovação|审批点|承認ポイント",
    ),
    (
        Role::Standard(SectionKind::Validation),
        "test|tests|testing|verify|validate|checks|qa|how to test|how to verify|prüfung|pruebas|testes|测试|テスト|確認|테스트",
        "validation|verification|acceptance|test plan|test strategy|testing strategy|testing plan|testing checklist|\
         testing steps|test cases|test scenarios|manual testing|testing approach|testing requirements|post checks|\
         validierung|überprüfung|verifizierung|abnahme|abnahmekriterien|akzeptanzkriterien|vérification|\
         critères d acceptation|validación|verificación|aceptación|validação|verificação|aceitação|validazione|verifica|\
         validatie|verificatie|weryfikacja|проверка|валидация|验证|驗證|验收|测试计划|検証|動作確認|受け入れ|검증",
    ),
    (
        Role::Standard(SectionKind::Assumptions),
        "constraints|requirements|before you begin|before you start|before starting|prérequis|pré requis|requisitos|\
         requisiti|требования|约束|制約",
        "assumption|assumptions|prerequisite|prerequisites|pre requisites|preconditions|prereqs|annahmen|voraussetzungen|\
         hypothèses|conditions préalables|supuestos|suposiciones|requisitos previos|prerrequisitos|premissas|pré requisitos|\
         presupposti|prerequisiti|aannames|vereisten|założenia|допущения|предположения|предварительные|假设|假設|前提|前置条件|\
         가정|전제|사전 조건",
    ),
    (
        Role::Standard(SectionKind::Scope),
        "included|excluded|umfang|geltungsbereich|portée|ambito|zakres|область|объём",
        "scope|non goals|nongoals|not doing|périmètre|alcance|escopo|reikwijdte|范围|範圍|非目标|範囲|スコープ|범위",
    ),
    (
        Role::Standard(SectionKind::ToolsRequired),
        "tools|tooling|tech stack|technology stack|equipment|werkzeuge|outils|herramientas|ferramentas|strumenti|\
         hulpmiddelen|narzędzia|инструменты|工具|ツール|도구",
        "tools required|required tools|tools needed|tools used|required access|benötigte werkzeuge|outils requis|\
         outils nécessaires|herramientas necesarias|ferramentas necessárias|所需工具|必要なツール",
    ),
    (
        Role::Standard(SectionKind::Objective),
        "overview|summary|executive summary|introduction|intro|description|aim|aims|intent|tl dr|why|motivation|\
         plan overview|project overview|übersicht|überblick|zusammenfassung|einführung|einleitung|but|aperçu|résumé|\
         vue d ensemble|resumen|introducción|descripción general|visão geral|resumo|introdução|panoramica|sommario|\
         overzicht|обзор|введение|概述|概览|简介|摘要|概要|はじめに|개요|요약",
        "objective|objectives|goal|goals|purpose|ziel|ziele|zielsetzung|zweck|objectif|objectifs|objetivo|objetivos|\
         propósito|obiettivo|obiettivi|scopo|doel|doelstelling|cel|цель|цели|目标|目標|目的|목표|목적",
    ),
    (
        Role::Aside,
        "context|background|problem|problem statement|current state|status|architecture|\
         technical context|files|file structure|file map|key files|critical files|before|after|input|inputs|output|outputs|\
         usage|configuration|commands|contents|impact|benefits|timeline|effort|metadata|details|result|\
         results|conclusion|resources|links|support|history|license|format|legend|deliverables|interfaces|rationale|\
         feedback|monitoring|symptoms|severity|meaning|roles|kontext|hintergrund|fazit|contexte|contexto|conclusión|\
         conclusão|contesto|контекст|背景|现状|目录|总结|現状|배경",
        "note|notes|reference|references|appendix|faq|faqs|troubleshooting|glossary|changelog|change log|see also|related|\
         further reading|table of contents|question|questions|decision|decisions|alternative|alternatives|options|\
         considerations|future|follow up|follow ups|retrospective|discoveries|findings|analysis|root cause|orientation|log|\
         revision|example|examples|contact|contacts|escalation|dependencies|dependency|parallel|edge cases|known issues|\
         common issues|limitations|principles|conventions|best practices|tips|lessons|self review|estimate|estimates|\
         estimated|breaking changes|summary|criteria|data flow|how it works|hinweise|anmerkungen|fehlerbehebung|remarques|références|dépannage|\
         notas|referencias|referências|observações|dependencias|dependências|примечания|ссылки|注意|备注|参考|附录|记录|常见问题|\
         備考|補足|참고",
    ),
    (
        Role::Beside,
        "progress|design|technical design|proposed design|technical details|vorbereitung|préparation|preparación",
        "pre|post|preflight|preparation|preparing|cleanup|afterwards|准备|準備|事前|事後",
    ),
    (
        Role::MaybeSteps,
        "next steps|plan of work|implementation strategy|implementation order|execution order|summary of changes|\
         order of implementation|order of operations|nächste schritte|prochaines étapes|próximos pasos|próximos passos|下一步",
        "",
    ),
    (
        Role::Steps,
        "work plan|execution plan|actions|method|directions|what to do|ablauf|durchführung|umsetzung|déroulement|\
         marche à suivre|mode opératoire|ход работ",
        "steps|step by step|tasks|task list|task breakdown|todo|todos|to do|to dos|procedure|instructions|milestones|phases|\
         stages|implementation plan|action plan|action items|work items|breakdown|procedures|subtasks|schritte|arbeitsschritte|\
         aufgaben|vorgehen|vorgehensweise|anleitung|umsetzungsplan|implementierungsplan|meilensteine|phasen|étapes|tâches|\
         procédure|jalons|plan d action|pasos|tareas|procedimiento|instrucciones|fases|hitos|plan de implementación|passos|\
         etapas|tarefas|procedimento|passo a passo|plano de implementação|passaggi|passi|fasi|attività|procedura|stappen|\
         stappenplan|taken|kroki|zadania|adımlar|шаги|задачи|этапы|порядок действий|порядок выполнения|구현 순서|план реализации|步骤|步驟|任务|任務|里程碑|\
         实施计划|实现计划|执行计划|待办|手順|ステップ|タスク|実装計画|단계|절차|작업|구현 계획",
    ),
    (
        Role::MaybeSteps,
        "work|how|how to|fix|fixes|solution|proposed solution|resolution|remediation|diagnosis|sequence|schedule|\
         files to modify|files to change|files to create|lösung|solución|solução|решение",
        "plan|implementation|changes|approach|execution|process|checklist|roadmap|runbook|playbook|workflow|rollout|upgrade|\
         upgrading|migration|cutover|deployment|installation|änderungen|implementierung|checkliste|modifications|\
         mise en œuvre|implémentation|cambios|implementación|plano|mudanças|alterações|implementação|execução|piano|\
         план|реализация|изменения|计划|計劃|方案|实现|实施|流程|改动|修改|計画|実装|変更|계획|구현|변경",
    ),
];

const MOST_WORDS: usize = 6;
const LONGEST_NAME: usize = 200;

/// For each name, its place in the vocabulary and whether it counts inside a longer heading.
static NAMES: LazyLock<HashMap<&str, (usize, bool)>> = LazyLock::new(|| {
    let names = VOCABULARY.iter().enumerate().rev().flat_map(|(rank, (_, whole, anywhere))| {
        let entries =
            move |names: &'static str, anywhere| names.split('|').map(move |name| (name, (rank, anywhere)));
        entries(whole, false).chain(entries(anywhere, true))
    });
    names.filter(|(name, _)| !name.is_empty()).collect()
});

/// Lower-case words with one space between them, without a remark in brackets.
pub(super) fn normalised(text: &str) -> String {
    let text = text
        .split(['(', '（'])
        .find(|part| part.contains(char::is_alphanumeric))
        .unwrap_or("")
        .to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn of(heading: &str) -> Option<Name> {
    let heading = &heading[..heading.floor_char_boundary(LONGEST_NAME)];
    let heading = match Label::read(heading) {
        Some(label) if label.is_bare() => &heading[label.length..],
        Some(_) => return None,
        None => heading,
    };
    let text = normalised(heading);
    let name = |rank: usize, is_exact| Name { role: VOCABULARY[rank].0, is_exact };
    if let Some((rank, _)) = NAMES.get(text.as_str()) {
        return Some(name(*rank, true));
    }
    // "Steps for new contacts" is about steps, but "Steps to roll back" is the rollback.
    let subject = [" for ", " to ", " of ", " on ", " in ", " with "]
        .iter()
        .fold(&*text, |text, joiner| text.split(joiner).next().unwrap_or(""));
    let loose = match ranks_within(&text).min() {
        Some(rank) if VOCABULARY[rank].0 == Role::Aside => ranks_within(subject).min().or(Some(rank)),
        other => other,
    };
    // "Validation and Acceptance" is as good as "Validation".
    let first = [" and ", " or ", "&", "/", ",", " und ", " et ", " y ", " e ", "与", "和"]
        .iter()
        .fold(heading.to_lowercase(), |text, joiner| text.split(joiner).next().unwrap_or("").into());
    match NAMES.get(normalised(&first).as_str()) {
        Some((rank, _)) if text.split(' ').count() <= 4 => {
            Some(name(loose.map_or(*rank, |loose| loose.min(*rank)), true))
        }
        _ => loose.map(|rank| name(rank, false)),
    }
}

fn ranks_within(text: &str) -> impl Iterator<Item = usize> {
    let is_unspaced = |c: char| c >= '\u{2e80}';
    let edges = text.char_indices().flat_map(|(at, c)| match c {
        ' ' => vec![at, at + 1],
        _ if is_unspaced(c) => vec![at, at + c.len_utf8()],
        _ => Vec::new(),
    });
    let is_short =
        text.split(' ').count() <= MOST_WORDS && text.chars().filter(|c| is_unspaced(*c)).count() <= 14;
    let mut edges: Vec<usize> =
        if is_short { [0].into_iter().chain(edges).chain([text.len()]).collect() } else { Vec::new() };
    edges.dedup();
    let phrases = edges
        .iter()
        .enumerate()
        .flat_map(|(index, start)| edges[index + 1..].iter().take(7).map(|end| &text[*start..*end]));
    let ranks = phrases
        .filter_map(|phrase| NAMES.get(phrase))
        .filter(|(_, anywhere)| *anywhere)
        .map(|(rank, _)| *rank);
    ranks.collect::<Vec<_>>().into_iter()
}

impl Name {
    pub fn is_steps(self) -> bool {
        matches!(self.role, Role::Steps | Role::MaybeSteps)
    }
}

/// The kind of a section that does not hold the plan's steps.
pub(super) fn kind(heading: &str) -> SectionKind {
    match of(heading) {
        Some(Name { role: Role::Standard(kind), .. }) => kind,
        _ => SectionKind::Other,
    }
}

/// Whether the text is just the name of something that is not steps, such as "Risks".
pub(super) fn is_not_steps(heading: &str) -> bool {
    of(heading).is_some_and(|name| name.is_exact && matches!(name.role, Role::Standard(_) | Role::Aside))
}
