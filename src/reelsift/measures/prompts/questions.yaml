# Each is switched on by its name in `measures`. An entry of the same name in `content.questions` replaces it.
overlaid_text:
  prompt: The text that was laid over the picture, such as subtitles and titles, but not signs or clothing. Empty if there is none.
watermark_description:
  prompt: What any watermark or channel logo looks like, and where it is. Empty if there is none.
shot_type:
  prompt: How much of the main subject does the frame show?
  type: choice
  choices: [extreme close-up, close-up, medium shot, full shot, wide shot, aerial shot]
style:
  prompt: How was the picture made?
  type: choice
  choices: [live action, 2d animation, 3d animation, stop motion, video game, screen recording, other]
category:
  prompt: What is the clip mainly of?
  type: choice
  choices: [people, animals, nature, city, vehicles, food, sports, objects, abstract, other]
violence:
  prompt: Does anyone attack or hurt a person or an animal?
  type: boolean
gore:
  prompt: Are blood, wounds or dead bodies shown?
  type: boolean
collision:
  prompt: Do things hit or bounce off each other?
  type: boolean
gravity:
  prompt: Does anything fall, pour or fly in an arc?
  type: boolean
light_change:
  prompt: Do light, shadows or reflections visibly move or change?
  type: boolean
depth_of_field:
  prompt: Is part of the scene clearly out of focus while another part is sharp?
  type: boolean
