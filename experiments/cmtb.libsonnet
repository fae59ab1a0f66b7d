// The library that every config is made from. docs/configs.md explains each argument and key.

// What each system of Zhang et al. (2019) asks of the training reader.
local systems = {
  delex: { ratio: 0, lexicon: null },
  src: { ratio: 0 },
  partproj: { type: 'partly_projected' },
  tgt: { ratio: 1 },
  src_tgt: { ratio: 1, add_source: true },
  mix: { ratio: 0.7 },
  src_mix: { ratio: 0.7, add_source: true },
  // Not the paper's: see `best` and `student` below.
  taught: { type: 'taught' },
  reordered: { type: 'reordered' },
};

local sizes = {
  laptop: {
    hidden: 128, layers: 2, arc: 128, label: 48, spelling: 32,
    dropout: 0.2, tag_dropout: 0, tag_noise: 0.1,
    batch_words: 1000, steps: 2000,
    optimizer: { type: 'adam', lr: 1.4e-2, betas: [0.9, 0.98] },
    schedule: { type: 'linear_with_warmup', warmup_steps: 50 },
  },
  // 50 passes over the data, with the settings of Dozat and Manning (2017).
  paper: {
    hidden: 400, layers: 3, arc: 500, label: 100, spelling: 0,
    dropout: 0.33, recurrent_dropout: 0.33, tag_dropout: 0.33, tag_noise: 0,
    batch_words: 5000, steps: null,
    optimizer: { type: 'adam', lr: 2e-3, betas: [0.9, 0.9] },
    schedule: { type: 'stepwise_decay', factor: 0.75, steps: 5000 },
  },
  // A pretrained multilingual encoder in place of the vectors and clusters.
  encoder: {
    hidden: 192, layers: 1, arc: 192, label: 48, spelling: 0,
    dropout: 0.1, tag_dropout: 0, tag_noise: 0.05,
    batch_words: 300, steps: 1200,
    optimizer: {
      type: 'fused_adam', lr: 4e-3, betas: [0.9, 0.98],
      parameter_groups: [[['text_field_embedder.network'], { lr: 1.5e-4 }]],
    },
    schedule: { type: 'linear_with_warmup', warmup_steps: 30 },
  },
};

local paper_epochs = 50;
local checkpoints = 5;
local sample_steps = 250;
local reordered_steps = 300;
local default_encoder = 'FacebookAI/xlm-roberta-base';
local encoder_dim = 384;
local base_dim = 256;
local all_layers = 1000;
local auto_epochs = 3;

local listed(value) = if std.isArray(value) then value else [value];
local joined(readers) = if std.length(readers) == 1 then readers[0] else { type: 'joined', readers: readers };
local source_trees(code) = { type: 'code_mixed', language: code, source_language: code, ratio: 0, lexicon: null };

local is_sample(data) = data == std.extVar('CMTB_SAMPLE');
local device(cuda) = { device: if cuda then 'cuda' else 'cpu' };

// An earlier stage that names no data takes that of the config which it serves.
local serving(config, stage) =
  if std.isObject(stage) && std.objectHas(stage, 'train_data_path') && is_sample(stage.train_data_path)
  then stage { train_data_path: config.train_data_path }
  else stage;

local with_corrected(reader, trees, language) =
  if trees == null then reader else { type: 'corrected', reader: reader, trees: trees, language: language };

// The network of `base` and `auto`: a tagger and a parser on an encoder that stays as it is.
local on_frozen_encoder = {
  model+: {
    text_field_embedder+: { output_dim: base_dim, standardize: true, int8: true },
    tagger: {
      encoder: { type: 'fused_bilstm', input_size: base_dim, hidden_size: 128 },
      dropout: 0.1,
      practice: 0.7,
      features: true,
    },
    encoder+: { input_size: base_dim + 50, hidden_size: 160, num_layers: 2 },
    arc_feedforward+: { input_dim: 320 },
    tag_feedforward+: { input_dim: 320 },
    word_dropout: 0.05,
  },
  data_loader+: { batch_sampler+: { max_tokens: 500 } },
  trainer+: { optimizer: { type: 'fused_adam', lr: 3e-3, betas: [0.9, 0.98] } },
};

local choose(kind, name, choices) =
  if std.objectHas(choices, name) then choices[name]
  else error "unknown %s '%s'. The choices are: %s." % [kind, name, std.join(', ', std.objectFields(choices))];

{
  config(
    language,
    system='mix',
    size='laptop',
    source_language='en',
    data=std.extVar('CMTB_DATA'),
    steps=null,
    seed=1,
    tagger=true,
    dimensions=50,
    clusters=256,
    reader={},
    encoder=default_encoder,
    cuda=false,
    start=null,
    corrected=null,
    parsed_pairs=0,
  )::
    local targets = listed(language), sources = listed(source_language);
    local pretrained = size == 'encoder';
    assert std.length(targets) > 0 && std.length(sources) > 0 : 'a list of languages is empty.';
    assert std.length(targets + sources) == 2 || pretrained : "several languages need size='encoder'.";
    // A language is its own source in a teacher's `src`, and where `data` is a file of its trees.
    local supervised = system == 'src' || std.length(std.findSubstr('.conll', data)) > 0;
    local guarded = if supervised && targets == sources[:1] then sources[1:] else sources;
    assert std.length(std.setInter(std.set(targets), std.set(guarded))) == 0 : 'a target language is also a source.';
    assert system != 'delex' || !pretrained : "delex reads no words, so it cannot have size='encoder'.";
    assert parsed_pairs == 0 || !std.objectHas(reader, 'teacher')
           : 'both parsed_pairs and a teacher are given; choose one.';
    local transfer = choose('system', system, systems) + reader;
    assert parsed_pairs == 0 || !std.objectHas(transfer, 'ratio') || transfer.ratio != 0
           : '%s translates nothing at ratio 0, so it cannot have parsed_pairs.' % system;
    local net = choose('size', size, sizes);
    local lexical = system != 'delex';
    // Src trains on no target word. Learned endings, and swapped tags that words must overrule,
    // would only tie it to the source language.
    local sees_target = lexical && (system != 'src' || targets == sources || pretrained);
    local embedder = {
      type: 'cross_lingual',
      vector_dim: if lexical then dimensions else 0,
      cluster_dim: if lexical then 50 else 0,
      clusters: clusters,
      spelling_dim: if sees_target then net.spelling else 0,
    };
    local word_dim = if pretrained then encoder_dim else embedder.vector_dim + embedder.cluster_dim + embedder.spelling_dim;
    local projection(width) =
      { input_dim: 2 * net.hidden, num_layers: 1, hidden_dims: width, activations: 'leaky_relu' };
    {
      local this = self,
      usual_steps:: net.steps,
      steps:: if steps != null then steps else if is_sample(self.train_data_path) then sample_steps else self.usual_steps,
      start:: serving(self, start),
      random_seed: seed,
      numpy_seed: seed,
      pytorch_seed: seed,
      // There is no validation data: no target-language tree may choose a checkpoint.
      train_data_path: data,
      datasets_for_vocab_creation: ['train'],
      [if start != null then 'vocabulary']: { type: 'of_teacher', teacher: this.start },
      local translated = [
        {
          type: 'code_mixed',
          language: target,
          source_language: sources[0],
          lexicon: if pretrained then null else { dimensions: dimensions, clusters: clusters },
        } + device(cuda) + transfer
        + (if std.objectHas(reader, 'teacher') then { teacher: serving(this, reader.teacher) } else {})
        for target in targets
      ],
      local source_parser = $.config(sources[0], 'src', source_language=sources[0], data=this.train_data_path, cuda=cuda),
      local parsed = [
        own { teacher: source_parser, sentences: parsed_pairs, lexicon: null, add_source: false }
        for own in translated
        if parsed_pairs != 0
      ],
      dataset_reader:
        with_corrected(joined(translated + parsed + std.map(source_trees, sources[1:])), corrected, targets[0]),
      validation_dataset_reader: { type: 'conllu_or_text', language: targets[0] },
      model: {
        type: 'cross_lingual_biaffine',
        language: targets[0],
        text_field_embedder:
          if pretrained then { type: 'multilingual_encoder', pretrained_file: encoder, output_dim: encoder_dim }
          else embedder,
        pos_tag_embedding: { embedding_dim: 50, vocab_namespace: 'pos' },
        [if tagger && lexical then 'tagger']: {
          encoder:
            if pretrained then { type: 'pass_through', input_dim: word_dim }
            else { type: 'fused_bilstm', input_size: word_dim, hidden_size: 96 },
          dropout: net.dropout,
        },
        encoder: {
          input_size: word_dim + 50,
          hidden_size: net.hidden,
          num_layers: net.layers,
        } + if std.objectHas(net, 'recurrent_dropout') then {
          // The fused kernels have no dropout between time steps.
          type: 'stacked_bidirectional_lstm',
          use_highway: false,
          layer_dropout_probability: net.dropout,
          recurrent_dropout_probability: net.recurrent_dropout,
        } else { type: 'fused_bilstm', dropout: net.dropout },
        arc_representation_dim: net.arc,
        tag_representation_dim: net.label,
        arc_feedforward: projection(net.arc),
        tag_feedforward: projection(net.label),
        dropout: net.dropout,
        word_dropout: net.dropout,
        tag_dropout: if lexical then net.tag_dropout else 0,
        tag_noise: if sees_target then net.tag_noise else 0,
        initializer: {
          regexes: if start != null then [['.*', { type: 'from_teacher', teacher: this.start }]] else [
            ['.*(arc_attention._weight_matrix|tag_bilinear.*)', { type: 'zero' }],
            ['_pos_tag_embedding.weight', { type: 'normal' }],
          ],
        },
      },
      data_loader: {
        batch_sampler: { type: 'max_tokens_sampler', max_tokens: net.batch_words, sorting_keys: ['sentences'], padding_noise: 0.02 },
        [if this.steps != null then 'batches_per_epoch']: std.ceil(this.steps / checkpoints),
      },
      validation_data_loader: {
        batch_sampler: { type: 'max_tokens_sampler', max_tokens: 2000, sorting_keys: ['sentences'], padding_noise: 0 },
      },
      trainer: {
        num_epochs: if this.steps == null then paper_epochs else checkpoints,
        optimizer: net.optimizer,
        learning_rate_scheduler: net.schedule,
        grad_norm: 5,
        checkpointer: { type: 'atomic', keep_most_recent_by_count: 1 },
        run_confidence_checks: false,
      } + if cuda then { cuda_device: 0, use_amp: true } else { cuda_device: -1 },
    },

  // An encoder learns from the source trees, and then from the same in the target's word order.
  best(
    language,
    source_language='en',
    data=std.extVar('CMTB_DATA'),
    steps=null,
    source_steps=null,
    sentences=1000,
    seed=1,
    reader={},
    encoder=default_encoder,
    cuda=false,
    teacher=null,
    corrected=null,
  )::
    local sources = listed(source_language);
    local stage(language, system, steps, reader={}, start=null, corrected=null) = $.config(
      language, system, 'encoder', sources, data, steps, seed,
      reader=reader, encoder=encoder, cuda=cuda, start=start, corrected=corrected,
    );
    local first = if teacher != null then teacher else stage(sources[0], 'src', source_steps);
    local keys = { teacher: first, sentences: sentences, aligner: 'hmm', max_instances: 3 * sentences };
    stage(language, 'reordered', steps, keys + reader, first, corrected) { usual_steps: reordered_steps },

  // A tagger and parser of many languages, from an even sample of the treebanks in a folder.
  base(
    treebanks=std.extVar('CMTB_TREEBANKS'),
    data=std.extVar('CMTB_DATA'),
    leave_out=[],
    steps=null,
    words=400000,
    layers=7,
    seed=1,
    encoder=default_encoder,
    cuda=false,
  )::
    $.config('xx', 'src', 'encoder', 'xx', data, steps, seed, encoder=encoder, cuda=cuda) + on_frozen_encoder {
      usual_steps: 3500,
      dataset_reader: { type: 'sources', treebanks: treebanks, leave_out: listed(leave_out), words: words },
      model+: { text_field_embedder+: { layers: layers, frozen_layers: layers } },
    },

  // A parser for any language: the base, taught further from all that the data folder holds for it.
  auto(
    language,
    data=std.extVar('CMTB_DATA'),
    treebanks=std.extVar('CMTB_TREEBANKS'),
    base=null,
    corrected=null,
    own_treebank=false,
    epochs=auto_epochs,
    seed=1,
    reader={},
    encoder=default_encoder,
    cuda=false,
  )::
    local leave_out = if own_treebank then [] else [language];
    local first = if base != null then base else $.base(treebanks, data, leave_out, encoder=encoder, cuda=cuda);
    $.config(language, 'src', 'encoder', language, data, seed=seed, cuda=cuda, start=first) + on_frozen_encoder {
      local this = self,
      local own = {
        type: 'auto',
        language: language,
        base: this.start,
        treebanks: treebanks,
        leave_out: leave_out,
        [if corrected != null then 'tokenize_like']: corrected,
      },
      is_auto:: true,
      steps: null,
      dataset_reader: with_corrected(own + device(cuda) + reader, corrected, language),
      // The encoder comes with the base, so nothing is downloaded.
      model+: { text_field_embedder+: { pretrained_file:: null, frozen_layers: all_layers, spelling_dim: 64 } },
      trainer+: { num_epochs: epochs, optimizer+: { parameter_groups: [[['spelling.table'], { lr: 1e-2 }]] } },
    },

  // The laptop network, trained on a larger model's parses of text in the target language.
  student(
    language,
    teacher,
    source_language='en',
    data=std.extVar('CMTB_DATA'),
    steps=null,
    sentences=10000,
    seed=1,
    cuda=false,
    all_text=std.isObject(teacher) && std.objectHasAll(teacher, 'is_auto'),
    corrected=null,
  )::
    $.config(
      language, 'taught', 'laptop', source_language, data, steps, seed,
      reader={ teacher: teacher, sentences: sentences, all_text: all_text }, cuda=cuda, corrected=corrected,
    ),
}
